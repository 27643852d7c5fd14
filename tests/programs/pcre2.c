// Searches text for regular expressions, by backtracking and by the automaton.
#include <pcre2.h>

#include "workload.h"

static const char *const PATTERNS[] = {
    "table|smith|register",
    "(?i)\\b[A-Z]+ING\\b",
    "[\\w.]+@\\w+\\.(?:org|com)",
    "(?m)^(\\w+) .* (\\w+)$",
    "(?<= )\\d{1,3}\\.\\d\\d(?!\\d)",
    "(*UTF)\\p{Ll}{7,}",
    "(?:ta|ble|smi)+?th\\s",
    "\\b(\\w+) \\1\\b",
};

int main(int argc, char **argv) {
  size_t size = 6000 * scale_from(argc, argv);
  PCRE2_SPTR text = (PCRE2_SPTR)prose(size);
  pcre2_match_data *match = pcre2_match_data_create(64, NULL);
  PCRE2_SIZE *span = pcre2_get_ovector_pointer(match), position;
  int problem, workspace[1000];

  for (size_t i = 0; i < sizeof PATTERNS / sizeof *PATTERNS; i++) {
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)PATTERNS[i], PCRE2_ZERO_TERMINATED, 0, &problem, &position, NULL);
    REQUIRE(code);
    for (int automaton = 0; automaton < 2; automaton++) {
      uint32_t count = 0, sum = 0;
      int status;
      for (size_t start = 0;; start = span[1], count++) {
        status = automaton ? pcre2_dfa_match(code, text, size, start, PCRE2_NO_UTF_CHECK, match, NULL, workspace, 1000)
                           : pcre2_match(code, text, size, start, PCRE2_NO_UTF_CHECK, match, NULL);
        if (status < 0) break;
        sum = checksum(sum, text + span[0], span[1] - span[0]);
      }
      printf("%s: %u matches, sum %08x, status %d\n", PATTERNS[i], count, sum, status);
    }
    pcre2_code_free(code);
  }
}
