// What the generated calls and their driver share.

// The bytes of the largest value: four vectors.
#define VALUE 64
// Room for two pointers, and on both sides for a gather or a stray access.
#define MEMORY (6 * VALUE)

#define FUNCTION(name) static void name(const char *in, char *out, char *memory)
#define IN(type, place) (*(type *)(in + VALUE * place))
#define OUT(type) *(type *)out
#define POINTER(number) ((void *)(memory + VALUE * (2 + number)))

struct call {
    const char *name;
    void (*run)(const char *in, char *out, char *memory);
    char arguments;
    // The size of a lane of the result, if those are floats.
    char float_bytes;
    char has_pointer;
};
