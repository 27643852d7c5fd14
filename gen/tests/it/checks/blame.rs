//! A fault in what several records share is followed to its own line.

use crate::common::{Project, TOY};

/// The leads of the first message about the toy and some more, without their file.
fn leads(text: &str) -> Vec<String> {
    let project = Project::new(&[("target.td", format!("include \"toy.td\"\n{text}\n").as_str()), ("toy.td", TOY)]);
    let error = project.generate().expect_err("the description has a fault");
    let leads = error.messages()[0].lines().filter_map(|line| line.split_once("= note: made of: "));
    leads.map(|(_, lead)| lead.trim_start_matches("target.td:").to_owned()).collect()
}

const MEANT: &str = "
def SUM : Three<\"sum\", 0x70>, Gives<(add $b, $c)> { let IsPattern = 0; }
def : Pat<(add (add i32:$a, $b), $c), (SUM (SUM $a, $b), $c)>;";

#[test]
fn defvar_of_a_meaning() {
    let text = "defvar difference = (sub $c, $b);
        def LESS : Three<\"less\", 0x71>, Gives<difference> { let IsPattern = 0; }
        def TAKE : Three<\"take\", 0x72>, Gives<difference> { let IsPattern = 0; }
        def : Pat<(sub (add i32:$a, $b), $c), (LESS (SUM $a, $b), $c)>;
        def : Pat<(sub i32:$a, (add $b, $c)), (TAKE $a, (SUM $b, $c))>;";
    assert_eq!(leads(&format!("{MEANT}\n{text}"))[0], "5: defvar `difference`");
}

#[test]
fn record_that_is_found_by_a_pasted_name() {
    let text = "def does_less : Gives<(sub (add $c, 0), $b)>;
        class Named<string name, int opcode> : Three<name, opcode>, Doing<!cast<Doing>(\"does_\" # name).Does>;
        def LESS : Named<\"less\", 0x71> { let IsPattern = 0; }
        def : Pat<(sub (add i32:$a, $b), $c), (LESS (SUM $a, $b), $c)>;";
    assert!(leads(&format!("{MEANT}\n{text}"))[..2].contains(&"5: `does_less`".to_owned()));
}

#[test]
fn defvar_of_a_predicate() {
    let text = "defvar isOdd = [{ value & 2 != 0 }];
        def odd : Imm<0, 99> { let Predicate = isOdd; let Examples = [1]; }
        def : Pat<(add i32:$a, odd:$c), (ADDI $a, $c)>;";
    assert_eq!(leads(text), ["2: defvar `isOdd`"]);
}

#[test]
fn defvar_that_makes_several_instructions_clash() {
    let text = "defvar first = 0x10;
        class Late<string name, int number> : Three<name, !add(first, number)>;
        def P : Late<\"p\", 0>;
        def Q : Late<\"q\", 1>;";
    assert!(leads(text)[..2].contains(&"2: defvar `first`".to_owned()));
}
