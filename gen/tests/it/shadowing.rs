//! A description's own names shadow those that the prelude or a built-in description has gained.
//!
//! The descriptions state what each name must mean with `assert`.

use crate::common::{Project, TOY};
use tablesmith_gen::records::Options;
use tablesmith_gen::{Error, Generated};

/// A description, and a built-in one that it may include as `toy/target.td`.
struct Case {
    project: Project,
}

impl Case {
    /// `gained` is what the built-in description has after the toy.
    fn new(gained: &str, own: &str) -> Self {
        let built_in = format!("{TOY}\n{gained}\n");
        Self { project: Project::new(&[("own/target.td", own), ("built-in/toy/target.td", &built_in)]) }
    }

    /// With a prelude whose `Instruction` has gained some declarations.
    fn with_fields(fields: &str, gained: &str, own: &str) -> Self {
        let prelude = include_str!("../../prelude/tablesmith/instructions.td");
        assert_eq!(prelude.matches("int Cost = 1;").count(), 1);
        let case = Self::new(gained, own);
        case.write(
            "built-in/tablesmith/instructions.td",
            &prelude.replace("int Cost = 1;", &format!("int Cost = 1; {fields}")),
        );
        case
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.project.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn generate(&self) -> Result<Generated, Error> {
        let folder = self.project.folder.path();
        let mut options = Options::default();
        options.include_dirs.push(folder.join("built-in"));
        options.built_in = Some(folder.join("built-in"));
        tablesmith_gen::generate(&folder.join("own/target.td"), &options, "::tablesmith_backend")
    }

    #[track_caller]
    fn rust(&self) -> String {
        self.generate().unwrap().rust
    }

    /// The first line of each error.
    #[track_caller]
    fn errors(&self) -> Vec<String> {
        let error = self.generate().map(drop).unwrap_err();
        error.messages().iter().map(|message| message.lines().next().unwrap().to_owned()).collect()
    }
}

const INCLUDE: &str = "include \"toy/target.td\"\n";

/// One name of each kind, all with the value `value`.
fn definitions(value: u32) -> String {
    format!(
        r#"class Box<int n = {value}> {{ int N = n; }}
        def Plain : Box;
        foreach i = [1] in def Looped#i : Box;
        multiclass Pair<int n = {value}> {{ def _A : Box<n>; }}
        defm Made : Pair;
        defvar Variable = {value};
        defset list<Box> Set = {{ def : Box; }}
        deftype Width = bits<{value}>;
        "#
    )
}

/// Asserts that each of those names has the value.
fn uses(value: u32) -> String {
    format!(
        r#"defm Use{value} : Pair;
        def Typed{value} {{ Width W = -1; }}
        foreach n = [Box<>.N, Plain.N, Looped1.N, Made_A.N, Use{value}_A.N, Variable, Set[0].N,
                     !logtwo(!add(Typed{value}.W, 1)), !cast<Box>("Plain").N] in
          assert !eq(n, {value}), "found " # n;
        assert !exists<Box>("Plain"), "no Plain";
        assert !eq(!instances<Box>("Plain")[0], Plain), "another Plain";
        assert !eq(!size(!instances<Box>("Plain")), 1), "both";
        "#
    )
}

#[test]
fn each_kind_before_and_after_the_include() {
    let own = definitions(2);
    let built_in = definitions(1) + &uses(1);
    Case::new(&built_in, &format!("{own}{INCLUDE}{}", uses(2))).rust();
    let case = Case::new(&definitions(1), &format!("{INCLUDE}{own}{}include \"toy/more.td\"", uses(2)));
    case.write("built-in/toy/more.td", &uses(1));
    case.rust();
}

#[test]
fn a_name_shadows_one_of_another_kind() {
    let gained = "def A; defvar B = 1; class C; deftype D = int; class E;";
    let own = r#"defvar A = 2; def B { int N = 2; } deftype C = int; class D { C N = 2; }
        multiclass First { def _1; } multiclass E { def _2 : D; } defm X : First, E;
        def Y { D Of = X_2; }
        assert !eq(!add(A, B.N, Y.Of.N), 6), "";"#;
    Case::new(gained, &format!("{INCLUDE}{own}")).rust();
}

#[test]
fn a_multiclass_may_use_the_one_that_it_shadows() {
    let own = r#"multiclass Pair<int n> { defm _B : Pair<!add(n, 1)>; } defm X : Pair<5>; assert !eq(X_B_A.N, 6), "";"#;
    Case::new(&definitions(1), &format!("{INCLUDE}{own}")).rust();
}

#[test]
fn the_generator_means_the_preludes_names() {
    let own = "class Word; class Pat { int N = 1; } class Target; def : Word; def : Pat; def : Target;
        def slot_offset : SImm<2>; def sequence; def i32; def add;";
    let plain = Case::new("", INCLUDE).generate().unwrap();
    assert_eq!(Case::new("", &format!("{INCLUDE}{own}")).generate().unwrap().targets, plain.targets);
    // An instruction is no label for being called so.
    let own = r#"def label : One<"mark", 0x50, (outs), (ins GPR:$a)>;
        def Marked : Macro<(outs), (ins GPR:$a), [Always<[(label $a)]>]>;"#;
    Case::new("", &format!("{INCLUDE}{own}")).rust();
    let own = "def sequence; def : RegisterList<(sequence \"R%u\", 0, 1)>;";
    assert!(Case::new("", &format!("{INCLUDE}{own}")).errors()[0].contains("registers are listed with"));
}

#[test]
fn a_string_waits_for_a_later_record_of_its_own() {
    let own = r#"class Mine { int N = 2; }
        class Early { Mine Of = !cast<Mine>("Plain"); }
        def Before { bit Has = !exists<Box>("Plain"); }
        def Plain : Mine;
        def User : Early;
        def Looped1 : Mine { Mine Self = Looped1; }
        assert !and(!eq(User.Of, Plain), !not(Before.Has), !eq(Looped1.Self, Looped1)), "";"#;
    Case::new(&definitions(1), &format!("{INCLUDE}{own}")).rust();
}

#[test]
fn a_pasted_string_belongs_to_whoever_gave_it_a_part() {
    let gained = r#"class Box<int n> { int N = n; }
        def Size4 : Box<1>;  def X_A : Box<1>;
        class BySize<int size> { Box Of = !cast<Box>("Size" # size); }
        multiclass Both { def _A : Box<2>; def _B { Box Of = !cast<Box>(NAME # "_A"); } }"#;
    let own = r#"def Size4 : Box<2>; def Sized : BySize<4>; defm X : Both;
        assert !eq(Sized.Of.N, 1), "size"; assert !eq(X_B.Of.N, 2), "name";"#;
    Case::new(gained, &format!("{INCLUDE}{own}")).rust();
}

#[test]
fn names_in_fields_are_their_writers() {
    // The toy's `Inverse` and `sequence` pass these by.
    Case::new("", &format!("def BZ; def R3;\n{INCLUDE}")).rust();
    let gained = r#"def BP; def BN; def Q0; class Signed<string name, int opcode, string other> : Branch<name, opcode> {
        let Inverse = other; }"#;
    let own = r#"def BP : Signed<"bp", 0x50, "BN">; def BN : Branch<"bn", 0x51> { let Inverse = "BP"; }
        def Q0 : Register<"q0", 0>; def : RegisterList<(sequence "Q%u", 0, 0)>;"#;
    Case::new(gained, &format!("{INCLUDE}{own}")).rust();
}

#[test]
fn a_part_of_a_built_in_finds_what_the_description_defines() {
    let own = r#"class Box { int N = 2; } def Needed : Box;"#;
    let gained = r#"def User : Box { Box Of = !cast<Box>("Needed"); } assert !eq(User.Of, Needed), "";"#;
    Case::new(gained, &format!("{own}\n{INCLUDE}")).rust();
}

#[test]
fn a_gained_field_leaves_the_descriptions_alone() {
    let fields = "list<int> Later = [1]; int Seen = !size(Later);";
    let own = r#"class Mixin { string Later = "mixin"; }
        class Mine<int opcode> : Three<"mine", opcode> { string Later = "class"; string Copy = Later; }
        def A : Mine<0x50>;
        def B : Mine<0x51> { let Later = "body"; }
        let Later = "outside" in def D : Mine<0x52>;
        def E : Mixin, Three<"e", 0x53>;
        def F : Three<"f", 0x54>, Mixin;
        def G : Three<"g", 0x55> { string Later = "def"; }
        def H : Three<"h", 0x56> { let Later = [1, 2]; }
        assert !eq(!interleave([A.Copy, B.Copy, D.Later, E.Later, F.Later, G.Later], " "),
                   "class body outside mixin mixin def"), "own";
        assert !eq(!add(A.Seen, B.Seen, D.Seen, E.Seen, F.Seen, G.Seen), 6), "default";
        assert !eq(H.Seen, 2), "let";"#;
    Case::with_fields(fields, "", &format!("{INCLUDE}{own}")).rust();
}

#[test]
fn the_generator_reads_the_preludes_field() {
    // It reads `Bits` from any relocation that has it, so that can stand for a gained field.
    let case = Case::new("", &format!("{INCLUDE}def : Relocation<9> {{ string Bits = \"mine\"; }}"));
    assert_eq!(case.errors(), ["error: a word is `bits` of up to eight whole bytes"]);
    let prelude = include_str!("../../prelude/tablesmith/instructions.td");
    let gained = prelude.replace("bits<64> value;", "bits<64> value; bits<32> Bits = value{31...0};");
    case.write("built-in/tablesmith/instructions.td", &gained);
    case.rust();
}

#[test]
fn a_gained_field_hides_no_variable() {
    let own = r#"class Mine<int Later> : Three<"a", 0x50> { int N = Later; }
        def A : Mine<2>;
        foreach Later = [2] in def B : Three<"b", 0x51> { int N = Later; }
        def D : Three<"d", 0x52> { defvar Later = 2; int N = Later; }
        def E : Three<"e", 0x53> { int N = !foreach(Later, [2], Later)[0]; }
        def F : Three<"f", 0x54> { int N = Later; }
        defvar Later = 2;
        def G : Three<"g", 0x55> { int N = Later; }
        assert !eq(!interleave([A.N, B.N, D.N, E.N, F.N, G.N], ""), "222212"), "";"#;
    Case::with_fields("int Later = 1;", "", &format!("{INCLUDE}{own}")).rust();
}

#[test]
fn what_the_first_version_had_may_be_declared_again() {
    let own = r#"def BP : Branch<"bp", 0x50> { string Inverse = "Nowhere"; }"#;
    assert_eq!(Case::new("", &format!("{INCLUDE}{own}")).errors(), ["error: there is no instruction `Nowhere`"]);
    let own = "class Feature { int N = 1; } def Fast : Feature; def : Requires<[Fast]>; def : Early<ADD>;";
    Case::new("", &format!("class Instruction; class Early<Instruction of>;\n{INCLUDE}{own}")).rust();
}

#[test]
fn two_own_definitions_are_an_error() {
    let twice = "def ADD; def ADD; class Word { int N; } class Word; defvar word = 1; defvar word = 2;
        multiclass Accesses { def _A; } multiclass Accesses { def _B; } deftype Imm = int; deftype Imm = bit;";
    let expected = [
        "error: `ADD` is defined twice",
        "error: the class `Word` is defined twice",
        "error: `word` is already defined",
        "error: the multiclass `Accesses` is defined twice",
        "error: `Imm` already is a type",
    ];
    assert_eq!(Case::new("", &format!("{INCLUDE}{twice}")).errors(), expected);
}

#[test]
fn a_copy_is_the_descriptions_own() {
    let case = Case::new("", "include \"copy/target.td\"\ndef ADD;");
    case.write("own/copy/target.td", TOY);
    assert_eq!(case.errors(), ["error: `ADD` is defined twice"]);
}

#[test]
fn records_stay_strict() {
    let project = Project::new(&[("a.td", "include \"tablesmith.td\"\ndef add;")]);
    assert!(project.evaluate().map(drop).unwrap_err().to_string().starts_with("error: `add` is defined twice"));
}

#[test]
fn an_own_pattern_wins_a_tie() {
    let gained = "def : Pat<(mul i32:$a, $b), (ADD $a, $b)>;";
    let own = "def Mine : Pat<(mul i32:$a, $b), (SUB $a, $b)>;\n";
    let rust = Case::new(gained, &format!("{INCLUDE}{own}")).rust();
    // Both are defined, and the matcher names only the winner.
    assert!(rust.matches("MINE").count() > rust.matches("MUL_AS_ADD").count());
    let twice = format!("{INCLUDE}{own}{gained}");
    assert!(Case::new("", &twice).errors()[0].contains("ties with another"));
}

#[test]
fn an_own_pattern_wins_over_a_better_one_that_would_hide_it() {
    let gained = "def : Pat<(mul i32:$a, $b), (ADD $a, $b)>;";
    let own = "def Mine : Pat<(mul i32:$a, $b), (SUB $a, (SUB $a, $b))>;\n";
    let rust = Case::new(gained, &format!("{INCLUDE}{own}")).rust();
    assert!(rust.matches("MINE").count() > rust.matches("MUL_AS_ADD").count());
    assert_eq!(Case::new("", &format!("{INCLUDE}{own}{gained}")).errors(), ["error: this pattern never wins"]);
}

#[test]
fn an_own_instruction_may_have_the_bits_of_a_built_in_one() {
    let gained = r#"def MUL : Three<"mul", 0x50>;"#;
    let own = r#"def TIMES : Three<"times", 0x50>;"#;
    Case::new(gained, &format!("{INCLUDE}{own}")).rust();
    let twice = format!(r#"{INCLUDE}{own} def BY : Three<"by", 0x50>;"#);
    assert_eq!(Case::new(gained, &twice).errors(), ["error: `BY` has the same bits as `TIMES`"]);
}

#[test]
fn an_own_convention_takes_its_number_and_its_keyword() {
    let convention = |name: &str, keyword: &str, number: u32| {
        format!(
            r#"def {name} : CallingConv<"{keyword}", {number}> {{
                let Arguments = C.Arguments; let Results = C.Results; let CalleeSaved = C.CalleeSaved; }}
            "#
        )
    };
    let gained = convention("Gained", "fastcc", 8);
    let rust = Case::new(&gained, &format!("{INCLUDE}{}", convention("Mine", "minecc", 8))).rust();
    assert!(rust.contains("convention::MINE") && !rust.contains("convention::GAINED"));
    let rust = Case::new(&gained, &format!("{INCLUDE}{}", convention("Mine", "fastcc", 100))).rust();
    assert_eq!(rust.matches("\"fastcc\"").count(), 1);
    assert!(rust.find("\"fastcc\"") > rust.find("const MINE"));
    let twice = format!("{INCLUDE}{gained}{}", convention("Mine", "minecc", 8));
    assert_eq!(Case::new("", &twice).errors(), ["error: `Mine` has the number or the keyword of `Gained`"]);
}

#[test]
fn an_own_intrinsic_is_found_first() {
    let gained =
        r#"def Gained : Intrinsic<"llvm.toy.mix", i32, [i32, i32]>; def : Pat<(Gained $a, $b), (ADD $a, $b)>;"#;
    let own = r#"def Mine : Intrinsic<"llvm.toy.mix", i32, [i32, i32]>; def Mixed : Pat<(Mine $a, $b), (SUB $a, $b)>;"#;
    let rust = Case::new(gained, &format!("{INCLUDE}{own}")).rust();
    let first = rust.lines().find(|line| line.contains("m.intrinsic(v) == 0")).unwrap();
    assert!(first.to_lowercase().contains("mine"), "{first}");
}
