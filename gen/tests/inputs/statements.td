// Each paragraph is evaluated alone, after this first one.
class Base<int n = 0> { int N = n; }
class Tag { string Label = "none"; }

class Forward;
class User { Forward F; }
class Forward { int Value = 1; }
def A : Forward; def B : User { let F = A; }

class C<int a, int b = !add(a, 1), string c = "c" # b> { list<int> L = [a, b]; string S = c; }
def A : C<1>; def B : C<1, c = "x">; def D : C<c = "y", a = 5>; def E : C<1, "b" = 7>;
def F { C I = C<b = 2, a = 1>; C J = C<1, 2>; }
class G<int x> { C I = C<b = x, a = 1>; }

class C { int A = 1; int B = !add(A, 1); int D = !mul(B, 2); }
def X : C { let A = 10; } def Y : C { let B = A; }

class P { int A = 1; int B = 1; } class Q { int B = 2; int D = 2; }
def X : P, Q; def Y : Q, P { int A = 5; }

class L : Base<1>; class R : Tag;
def X : L, R;

class C { bits<8> Inst; bits<3> rd; bit flag; let Inst{7...5} = rd; let Inst{4} = flag; let Inst{0...1} = 0b10; }
def X : C; def Y : C { let rd = 5; let flag = 1; } def Z : C { let rd{1} = 1; let Inst{3, 2} = 1; }

class C { int Later; field int Open = !add(Later, 1); field bits<2> B; }
def X : C;

def : Base<1>; def : Base<1>; def { int A = Base<1>.N; Base B = Base<2>; Base D = Base<1>; }
def "" # quoted : Base; def "with space" : Base; def ? : Tag; def !strconcat("a", "b");

class Named { string Own = NAME; string Longer = NAME # "_x"; }
def X : Named; def : Named; foreach i = 0...1 in def : Named;
multiclass M { def _a : Named; def : Named; }
defm Y : M; defm : M;

class Factorial<int n> { int Value = !if(!le(n, 1), 1, !mul(n, Factorial<!sub(n, 1)>.Value)); }
def X { int V = Factorial<5>.Value; }

def op;
def X : Base { dag D = (op X); Base Self = X; }

let N = 5 in def A : Base<1>;
let N = 6, Label = "l" in { def B : Base, Tag; let N = 7 in def D : Base, Tag { let Label = "own"; } }
let N = 8 in class C : Base;
def E : C;

class C { bits<4> B = 0; }
let B<1...0> = 3 in def X : C;
let B<3> = 1, B<0> = 1 in def Y : C;

multiclass M<int n, string s = "d"> { def _a : Base<n>; def NAME : Base<!add(n, 1)>; def pre # NAME # s : Tag; def "" # _b; }
defm X : M<1>; defm Y : M<s = "e", n = 2>;

multiclass Inner<int n> { def _i : Base<n>; }
multiclass Outer<int n> { defm _x : Inner<n>; defm NAME # _y : Inner<!add(n, 1)>, Tag; defm "" : Inner<9>; defm : Inner<8>; }
defm A : Outer<1>; defm : Outer<2>;

multiclass P<int n> { def _p : Base<n>; } multiclass Q { def _q : Base; }
multiclass R<int n> : P<!add(n, 1)>, Q { def _r : Base<n>; }
multiclass S : R<3>;
defm A : S; defm B : P<1>, Q, Tag;

multiclass M { let N = 1 in def _a : Base; def _b : Base { let N = 2; } }
let N = 3 in defm X : M;
let N = 4 in multiclass L { def _c : Base; }
defm Y : L;

multiclass M<int n> { def _a : Base<n>; def _b { Base R = !cast<Base>(NAME # "_a"); int V = R.N; } }
defm X : M<4>;

multiclass M<list<int> l, bit b> { foreach i = l in if b then def _ # i : Base<i>; else def _not # i; }
multiclass O<int n> { defm _o : M<!range(n), !gt(n, 1)>; }
defm X : O<1>; defm Y : O<2>;

foreach i = [1, 2] in def A # i; foreach i = 2...0 in def B # i; foreach i = 3-4 in def C # i;
foreach i = {0-1, 5, 8...7} in def D # i; foreach i = 6 in def E # i; foreach i = []<int> in def F;

foreach i = 1...2 in foreach j = !range(i) in { defvar k = !add(i, j); def R # i # j : Base<k>; }
foreach r = [R10, R21] in let Label = r # "!" in def r # _tag : Tag;

multiclass M<int n> { def _a : Base<n>; def : Base<n>; }
foreach i = 0...1 in { defm X # i : M<i>; defm : M<i>; }

if 1 then def A; else def B;
if !eq(1, 2) then def C; else if 0b10 then { def D; def E; } else def F;
if 1 then if 0 then def G; else def H;
if 0 then { defvar v = 1; } else { defvar v = 2; def I : Base<v>; }

def X : Base;
if !exists<Base>("X") then def A; if !exists<Base>("Y") then def B; else def C;
multiclass M<string s> { if !exists<Base>(s) then def _yes; else def _no; }
defm P : M<"X">; defm Q : M<"Z">;

defset list<Base> All = { def A : Base; defset list<Base> Some = { foreach i = 0...1 in def B # i : Base<i>; } def : Base<Base<7>.N>; }
def X { list<Base> L = All; list<Base> M = Some; }

multiclass M { def _a : Base; def _b : Base; }
defset list<Base> All = { defm X : M; } defset list<Tag> None = {}
foreach r = All in def r # _copy { int S = !size(None); }

deftype Byte = bits<8>; deftype Bytes = list<Byte>; deftype Text = code;
class C<Byte b> { Bytes L = [b, 1]; Text T = "t"; Byte B = !cast<Byte>(3); }
def X : C<200>;

defvar g = 1; defvar l = [g, 2];
class C<int a> { defvar b = !add(a, g); int B = b; }
def X : C<1> { defvar g = 7; int G = g; }
multiclass M<int a> { defvar b = !mul(a, 2); def _x : Base<b>; }
defm Y : M<2>;
let N = 1 in { defvar g = 3; def Z : Base { int G = g; } }

defvar N = 9; defvar a = 8;
class C<int a> : Base<a> { int Field = N; }
def X : C<1>; foreach N = [4] in def Y : Base<N> { int Field = N; }

class C<int a> { int a2 = a; } class D<int N> : Base<1> { int Seen = N; }
def X : D<5>;

assert !eq(1, 1), "top";
class C<int n> { int M = n; assert !lt(M, 5), "small: " # M; }
def X : C<9> { let M = 1; assert M, "own"; }
multiclass M<int n> { assert n, "multi"; def _a; }
defm Y : M<1>; foreach i = 1...2 in assert i, "loop"; if 0 then assert 0, "never";

def X : Base<3>;
dump "text"; dump X; dump !repr([1, 2]);
class C<int n> { dump "n is " # n; } def Y : C<1>;
multiclass M<int n> { dump "m" # n; def _a; } defm Z : M<2>;

#define ONE
#ifdef ONE // a comment
def A;
  #ifndef TWO
  def B;
  #else
  not TableGen at all "
  #endif
#else
#define TWO
#endif /* another */
/* before */ #ifdef TWO
def C;
#endif

/* nested /* comments */ def A; */ def B; // def C;
def D { string S = "// not /* a comment"; }
