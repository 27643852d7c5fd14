# zlib and its driver, built by make's own rules. ZLIB is the folder of zlib's sources.
VPATH = $(ZLIB) $(dir $(firstword $(MAKEFILE_LIST)))
CFLAGS = -O2 -g -Wall -std=gnu17 -MMD -MP
AR = llvm-ar-22
MEMBERS = $(patsubst %.c,%.o,$(notdir $(wildcard $(ZLIB)/*.c)))

# The driver is compiled and linked in one step.
zlib: zlib.c libz.a
	$(LINK.c) $< -L. -lz -o $@

objects: zlib.o libz.a
.PHONY: objects

libz.a: $(MEMBERS)
	$(AR) rcs $@ $^

-include $(MEMBERS:.o=.d)
