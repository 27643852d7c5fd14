// What is parsed or computed once, and then recalled, must not be recalled where it differs.

// Records of one shape, alone and in blocks.
class Pair<int a, string b = "b"> { int A = a; string B = b; }
def P1 : Pair<1, "x">;
let A = 7 in { def P2 : Pair<2, "y">; def P3 : Pair<3, "z\t" "z">; }
if 0 then def P4 : Pair<4, "u">; else def P5 : Pair<5, "v">;

// One body under two variables.
class Bodies<list<int> l> {
  list<list<int>> Inner = !foreach(x, l, !foreach(y, l, !if(x, 5, y)));
  list<list<int>> Outer = !foreach(y, l, !foreach(x, l, !if(x, 5, y)));
}
def B1 : Bodies<[0, 1, 2]>;
def B2 : Bodies<[2, 0, 0]>;

// One body before and after a record is defined.
class Seeks<list<string> names> {
  list<int> Found = !foreach(name, names, !exists<Pair>(name));
  list<list<Pair>> All = !foreach(name, names, !instances<Pair>(name));
}
def Before : Seeks<["P1", "Late"]>;
defvar early = !foreach(name, ["P1", "Late"], !size(!instances<Pair>(name)));
def Late : Pair<9>;
defvar late = !foreach(name, ["P1", "Late"], !size(!instances<Pair>(name)));
def After : Seeks<["P1", "Late"]> { list<int> Counts = early # late; }

// Chains of pastes, whose ends are known sooner than their starts.
class Chain<string a, string b, string c> { string S = a # "-" # b # "-" # c; }
class OpenStart<string a> : Chain<a, "b", [{c}]>;
class OpenMiddle<string b> : Chain<"a", b, "c">;
class OpenEnd<string c> : Chain<"a", "b", c # "d">;
def C1 : OpenStart<"a">;
def C2 : OpenEnd<"c">;

// Arguments with and without names make distinct records.
class Holds<int n> { list<Pair> L = [Pair<n, "b">, Pair<n, b = "b">, Pair<a = n>, Pair<n>]; }
def H : Holds<1>;

// One expression over several texts, and several over one.
class Matches<string text> { list<bit> M = !foreach(e, ["^a", "b$"], !match(text, e)); }
foreach text = ["ab", "ba", "aa"] in def M_#text : Matches<text>;
