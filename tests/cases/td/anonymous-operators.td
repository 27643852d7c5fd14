// The records that a dag's arguments make are numbered before the one that its operator makes.
class Named<int number> {
  int Number = number;
}
class Holds<int base> {
  dag Tree = (Named<base> (Named<!add(base, 1)> Named<!add(base, 2)>), Named<!add(base, 3)>);
}
def Whole : Holds<10>;
