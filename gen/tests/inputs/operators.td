// Each paragraph is evaluated alone, after this first one. A class shows an operator before its
// operands are known, and a record after.
class Base<int n = 0> { int N = n; }
class Derived<int n> : Base<n>;
class Other;
def op; def op2; def X : Base<1>; def Y : Derived<2>; def Z : Other;

class C<int a, int b> { list<int> L = [!add(a, b), !add(a, b, 3), !sub(a, b), !mul(a, b), !mul(a, 2, b), !div(a, b)]; }
def A : C<7, 2>; def B : C<-7, 2>; def D : C<0x7fffffffffffffff, -3>;

def A { int a = !add(0b101, true); int b = !mul({1, 0}, 3); int c = !sub(0, 0xffffffffffffffff); }

class C<int a, int b> { list<int> L = [!and(a, b), !or(a, b), !xor(a, b), !and(a, b, 6), !or(a, 8, b), !xor(1, a, b), !not(a)]; }
def A : C<12, 10>; def B : C<0, -1>; def D : C<-1, 5>;

class C<int a> { bit P = !and(!gt(a, 0), !eq(!div(8, a), 2)); int Q = !or(!sub(a, 1), !div(8, a)); }
def A : C<0>; def B : C<4>;

class C<int a> { int P = !and(0, a); int Q = !or(-1, a); int R = !and(a, 0); }
def A : C<3>;

class C<int a, int n> { list<int> L = [!shl(a, n), !sra(a, n), !srl(a, n)]; }
def A : C<-256, 4>; def B : C<1, 63>; def D : C<-1, 0>;

class C<int a> { int L = !logtwo(a); }
def A : C<1>; def B : C<1023>; def D : C<0x7fffffffffffffff>;

class C<int a, int b> { list<bit> L = [!eq(a, b), !ne(a, b), !lt(a, b), !le(a, b), !gt(a, b), !ge(a, b)]; }
def A : C<1, 2>; def B : C<2, 2>; def D : C<2, -1>;

class C<string a, string b> { list<bit> L = [!eq(a, b), !ne(a, b), !lt(a, b), !le(a, b), !gt(a, b), !ge(a, b)]; }
def A : C<"a", "b">; def B : C<"", "">; def D : C<"b", "Ba">; def E : C<[{a}], "a">;

class C<Base a, bits<2> b, bit c> { bit P = !eq(a, X); bit Q = !ne(a, Y); bit R = !eq(b, 2); bit S = !lt(c, 1); }
def A : C<X, 2, 1>; def B : C<Y, 0, 0>;

class C<int t> { int I = !if(t, 1, 2); Base R = !if(t, X, Y); list<int> L = !if(t, [], [1]); string U = !if(t, ?, "u"); bits<2> B = !if(t, 0b01, 2); }
def A : C<0>; def B : C<5>;

class C<list<int> l> { int H = !if(!empty(l), -1, !head(l)); int E = !if(!gt(!size(l), 1), l[1], 0); }
def A : C<[]>; def B : C<[4, 5]>;

class C<int x> { string S = !cond(!lt(x, 0) : "negative", !eq(x, 0) : "zero", true : "positive"); }
def A : C<-1>; def B : C<0>; def D : C<1>;

class C<int x> { Base R = !cond(x : X, true : Y); list<int> L = !cond(x : [], 1 : [x]); int U = !cond(x : ?, 1 : 3,); }
def A : C<0>; def B : C<1>;

class C<int x> { int Q = !cond(!eq(x, 0) : 0, true : !div(8, x)); }
def B : C<2>;

class C<string s, int i, Base r> { Base A = !cast<Base>(s); string B = !cast<string>(i); string D = !cast<string>(r); bits<4> E = !cast<bits<4>>(i); bit F = !cast<bit>(!gt(i, 1)); Derived G = !cast<Derived>(r); }
def A : C<"X", 9, Y>;

def A { string a = !cast<string>(0b110); string b = !cast<string>(true); int c = !cast<int>({1, 1}); list<bit> d = !cast<list<bit>>([1, 0]); string e = !cast<string>("s"); }

class C { Base Self = !cast<Base>(NAME); }
def A : Base<3>, C;

class C<Base r> { int A = !isa<Derived>(r); int B = !isa<Base>(r); int D = !isa<Other>(r); int E = !isa<int>(r); }
def A : C<X>; def B : C<Y>;

def A { list<int> L = [!isa<int>(1), !isa<string>(1), !isa<bit>(1), !isa<list<int>>([1]), !isa<dag>((op)), !isa<Base>(Derived<4>)]; }

class C<string s> { int A = !exists<Base>(s); int B = !exists<Derived>(s); }
def A : C<"X">; def B : C<"Y">; def D : C<"Z">; def E : C<"Missing">; def F : Base, C<"F">;

defvar early = !exists<Base>("Late");
def Late : Base;
def A { int Early = early; int Now = !exists<Base>("Late"); }

def R10 : Base; def R9 : Base; def R1 : Derived<1>;
def A { list<Base> All = !instances<Base>(); list<Base> Some = !instances<Base>("^R[0-9]+$"); list<Derived> Few = !instances<Derived>(); }

class C<string s> { list<Base> L = !instances<Base>(s); }
def A : C<"X|W">; def W : Base; def B : C<"X|W">;

class C<int a, list<int> l> { bit A = !initialized(a); bit L = !initialized(l); }
def A : C<?, [?]>; def B : C<0, ?>;

def A { int u; bits<2> b; bit U = !initialized(?); bit V = !initialized({?, ?}); bit D = !initialized((op ?)); }

class C<string s> { string A = !strconcat(s, "-", s); string U = !toupper(s); string L = !tolower(s); int N = !size(s); bit E = !empty(s); }
def A : C<"Ab_9">; def B : C<"">; def D : C<[{code}]>;

class C<string s, int i> { string A = !substr(s, i); string B = !substr(s, i, 2); int F = !find(s, "an"); int G = !find(s, "an", i); int H = !find(s, "", i); }
def A : C<"banana", 2>; def B : C<"banana", 6>; def D : C<"", 0>;

class C<string s, string e> { bit M = !match(s, e); }
def A : C<"add32", "^add[0-9]+$">; def B : C<"xadd", "^add">; def D : C<"ab", "(a|b){2}">; def E : C<"a1", "[[:alpha:]][[:digit:]]">; def F : C<"a.b", "a\\.b">;

def A { bit a = !match("d", "\\d"); bit b = !match("1", "\\d"); bit c = !match("\\", "[\\]"); bit d = !match("]", "[]a]"); bit e = !match("&", "[a&&b]"); bit f = !match("[", "[[]"); bit g = !match("a\nb", "a.b"); bit h = !match("a{", "a{"); }

class C<list<string> s, list<int> i, list<bit> b> { string S = !interleave(s, ", "); string I = !interleave(i, ""); string B = !interleave(b, "|"); }
def A : C<["a", "b"], [1, -2], [true, 0]>; def B : C<[], [], []>; def D : C<[[{a}]], [0b11], [1]>;

class C<string s, Base r> { string S = !subst("a", "aa", s); Base R = !subst(X, Y, r); }
def A : C<"banana", X>; def B : C<"", Y>;

class C<dag d> { dag D = !foreach(x, d, !subst(X, Y, !subst(op, op2, x))); }
def A : C<(op X:$a, (op X, Z):$b, Y)>;

class C<int i, Base r> { string I = !repr(i); string R = !repr(r); string L = !repr([i, 2]); string D = !repr((op r:$x)); string S = !repr("s"); }
def A : C<1, Y>;

class C<list<int> l> { int S = !size(l); int E = !empty(l); int H = !head(l); list<int> T = !tail(l); list<int> J = !listconcat(l, [9], l); list<int> R = !listremove(l, [2, 7]); }
def A : C<[1]>; def B : C<[2, 1, 2, 3]>;

def A { list<Base> J = !listconcat([X], [Y]); list<Base> K = !listconcat([], [Y]); list<Base> R = !listremove([X, Y], [X]); list<string> S = !listremove(["a", "b"], ["b"]); list<int> E = !listremove([1], []); }

class C<int n, string s> { list<string> L = !listsplat(s, n); list<list<int>> M = !listsplat([n], 2); }
def A : C<0, "a">; def B : C<3, "b">;

class C<list<list<int>> l, list<int> m> { list<int> F = !listflatten(l); list<int> G = !listflatten(m); }
def A : C<[[1], [], [2, 3]], [4]>; def B : C<[], []>;

def A { list<list<int>> F = !listflatten([[[1], [2]], [[3]]]); }

class C<int a, int b, int s, list<string> l> { list<int> A = !range(b); list<int> B = !range(a, b); list<int> D = !range(a, b, s); list<int> E = !range(l); }
def A : C<1, 6, 2, ["x", "y"]>; def B : C<4, -1, -2, []>; def D : C<0, 4, -1, ["z"]>;

class C<list<int> l, int k> { list<int> M = !foreach(x, l, !mul(x, k)); list<int> F = !filter(x, l, !gt(x, k)); int S = !foldl(0, l, sum, x, !add(sum, x)); }
def A : C<[1, 2, 3], 2>; def B : C<[], 0>;

class C<list<list<int>> l> { list<list<int>> M = !foreach(x, l, !foreach(y, x, !add(y, 1))); list<int> S = !foldl([]<int>, l, all, x, x # all); }
def A : C<[[1, 2], [3]]>;

class C<list<int> l> { list<Base> M = !foreach(x, l, Base<x>); list<int> N = !foreach(x, l, Derived<x>.N); string S = !foldl("", l, s, x, s # x); }
def A : C<[5, 6, 5]>;

class C<dag a, dag b> { dag J = !con(a, b, a); int S = !size(a); int E = !empty(b); }
def A : C<(op 1:$x), (op)>; def B : C<(op:$l 1), (op:$r "s":$y)>; def D : C<(op 1), (op:$r 2)>; def E : C<(? 1), (op 2)>; def F : C<(? 1), (? 2)>;

class C<list<int> v, list<string> n> { dag D = !dag(op, v, n); dag V = !dag(op, v, ?); dag N = !dag(op, ?, n); }
def A : C<[1, ?], ["a", "b"]>; def B : C<[], []>; def D : C<[1, 2], [?, "b"]>;

class C<dag d> { dag A = (op !getdagop(d)); Base B = !getdagop<Base>(d); dag S = !setdagop(d, op2); string N = !getdagopname(d); dag R = !setdagopname(d, "new"); }
def A : C<(X:$o 1:$a)>; def B : C<(Y:$old)>; def D { string N = !getdagopname((op)); }

class C<dag d> { int I = !getdagarg<int>(d, 0); int K = !getdagarg<int>(d, "b"); string S = !getdagarg<string>(d, 0); Base R = !getdagarg<Base>(d, 2); string N = !getdagname(d, 0); string M = !getdagname(d, 1); }
def A : C<(op 1, 2:$b, Y)>; def B : C<(op "s":$a, $b, Z)>;

class C<dag d> { dag A = !setdagarg(d, 0, "s"); dag B = !setdagarg(d, "b", ?); dag N = !setdagname(d, 0, "n"); dag M = !setdagname(d, "b", ?); }
def A : C<(op:$o 1, 2:$b)>;

class C<list<int> l, int i> { int E = l[i]; list<int> S = l[i,]; list<int> R = l[0...i]; list<int> D = l[2-0]; list<int> M = l[i, 0, 1...2]; list<int> I = l[[2, 0]]; }
def A : C<[10, 11, 12], 1>;

class C<bits<8> b, int i> { bits<4> H = b{7...4}; bits<4> R = b{0-3}; bit O = b{1}; bits<3> M = b{7, 1...0}; bits<10> J = {b, 0b10}; bits<3> I = i; }
def A : C<0xa6, -2>; def B { bits<4> L = 0x1234{11...8}; bits<2> U = {?, 1}; bits<0> E = {}; }

class C<string s, int i, Base r, list<int> l> { string A = s # i # r; string B = s # "x" #; list<int> L = l # [1] # l; string U = s # Undefined; string F = s # r.N; }
def A : C<"a", 1, X, [0]>;

defvar suffix = "_string"; defvar numbers = [1];
def name # suffix { string A = suffix # suffix; list<int> L = numbers # numbers; }

def A { string S = "a" "b"  "\t\n\\\"\'"; code C = [{ "x" // y
/* z */ }]; int H = 0xFF; int B = 0b11; int P = +3; int M = -9223372036854775808; bit T = true; list<int> L = [1, 2,]; list<Base> E = []<Derived>; int 2x = 2; }

def A { dag D = (op $a, ?:$b, [1]:$c, {1, 0}, "s", [{c}], (op2), Base<9>); dag O = (!cast<Base>("X") 1); dag I = (Base<8> 1); dag C = (op [{c}]); }
