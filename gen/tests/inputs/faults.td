// Each paragraph is refused, when it stands alone after this first one.
class Base<int n = 0> { int N = n; }
class Other;
def op; def op2; def X : Base<1>;

def X;

class Base { int M; }

def A : Missing;

def A : Base<1, 2>;

def A : Base<"s">;

def A : Base<m = 1>;

def A : Base<1, n = 2>;

class C<int a, int b>; def A : C<a = 1, 2>;

class C<int a>; def A : C;

class C<int a, int a>;

def A : Base, Base;

class C : Base; def A : C, Base;

def A : Base { let M = 1; }

def A : Base { string N = "s"; }

def A { int a = a; }

def A { int a; int b = a; }

def A { bits<2> b = 4; }

def A { bits<2> b = 0b101; }

def A { bit b = 2; }

def A { bits<2> b; let b{2} = 1; }

def A { bits<2> b; let b{0, 0} = 1; }

def A { int i = 1; let i{0} = 1; }

def A { list<int> l = [1, "s"]; }

def A { int i = [1][1]; }

def A { int i = X.M; }

def A { Other o = X; }

def A { int NAME = 1; }

def A { string s = "\q"; }

def A { int i = 0x10000000000000000; }

def A { int i = !div(1, 0); }

def A { int i = !div(-9223372036854775808, -1); }

def A { int i = !logtwo(0); }

def A { int i = !add(1); }

def A { int i = !add(1, "s"); }

def A { int i = !add(1 : 2); }

def A { int i = !cond(1, 2); }

def A { int i = !cond(0 : 1); }

def A { int i = !if(1, 2, "s"); }

def A { bit b = !eq(1, "s"); }

def A { bit b = !lt(X, X); }

def A { int i = !head([]<int>); }

def A { list<int> l = !tail([]<int>); }

def A { list<int> l = !range(0, 4, 0); }

def A { list<int> l = !listsplat(1, -1); }

def A { list<int> l = !listconcat([1], ["s"]); }

def A { string s = !substr("abc", 4); }

def A { int i = !find("abc", "a", -1); }

def A { string s = !interleave([X], ""); }

def A { bit b = !match("a", "("); }

def A { Base b = !cast<Base>("Missing"); }

def A { Other b = !cast<Other>("X"); }

def A { dag d = !con((op), (op2)); }

def A { dag d = !dag(op, [1], ["a", "b"]); }

def A { dag d = !dag(op, [1], [1]); }

def A { dag d = !dag(op, ?, ?); }

def A { int i = !getdagarg<int>((op 1), 1); }

def A { int i = !getdagarg<int>((op 1), "a"); }

def A { Other o = !getdagop<Other>((X)); }

def A { int i = !nothing(1); }

def A { int i = !foldl(0, [1], a, b, "s"); }

def A { int x = 1; list<int> l = !foreach(x, [1], x); }

def A { dag d = (1 2); }

def A { list<string> l = ["a" #, "b"]; }

defvar v = 1; defvar v = 2;

defvar X = 1;

def A { defvar v = 1; int v; }

deftype T = Base;

deftype T = int; deftype T = bit;

defset int S = {}

defset list<Other> S = { def A : Base; }

multiclass M { def a; } multiclass M { def b; }

multiclass M { class C; }

multiclass M {}

multiclass M;

defm A : Base;

multiclass M { def a; } defm A : M; defm A : M;

foreach i = "s" in def A;

foreach i = 0...1 in def A;

foreach i = 0...1 in { class C; }

if "s" then def A;

let M = 1 in def A : Base;

assert 0, "no";

class C<int n> { assert n, "no"; } def A : C<0>;

include "missing.td"

#ifdef A

#endif

#define

/* open

def A { int i = 1 }

def A { string s = "open; }
