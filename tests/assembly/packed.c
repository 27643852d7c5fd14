/* Code for which a compiler makes loops, new values, compounds and extended constants. */

struct node { struct node *next; int key; short weight; char mark; };

int visit(struct node *);

int weigh(const short *weights, const unsigned char *counts, int length) {
  int sum = 0;
  for (int i = 0; i < length; i++) sum += weights[i] * counts[i] + 100003;
  return sum;
}

struct node *find(struct node *list, int key) {
  for (; list; list = list->next) {
    if (list->key == key && visit(list) > 3) return list;
    list->weight = key + list->mark;
    list->mark = 1;
  }
  return 0;
}

void exchange(struct node *a, struct node *b, long long *total) {
  int key = a->key;
  a->key = b->key + 1;
  b->key = key ^ 0x12345678;
  *total += (long long)key * a->weight;
}
