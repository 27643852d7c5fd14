// Makes keys, signs and verifies: arithmetic on 256-bit numbers.
#include <secp256k1_preallocated.h>

#include "workload.h"

// The crate puts its version into every name.
#define SECP(name) rustsecp256k1_v0_14_##name

int main(int argc, char **argv) {
  void *memory = malloc(SECP(context_preallocated_size)(SECP256K1_CONTEXT_NONE));
  SECP(context) *context = SECP(context_preallocated_create)(memory, SECP256K1_CONTEXT_NONE);
  uint32_t sum = 0;
  for (int round = 20 * scale_from(argc, argv); round > 0; round--) {
    uint8_t secret[32], message[32], bytes[64];
    for (int i = 0; i < 32; i++) {
      secret[i] = draw(255);
      message[i] = draw(256);
    }
    SECP(pubkey) key;
    SECP(ecdsa_signature) signature;
    REQUIRE(SECP(ec_pubkey_create)(context, &key, secret));
    REQUIRE(SECP(ecdsa_sign)(context, &signature, message, secret, NULL, NULL));
    REQUIRE(SECP(ecdsa_verify)(context, &signature, message, &key));
    message[round % 32] ^= 1;
    REQUIRE(!SECP(ecdsa_verify)(context, &signature, message, &key));
    SECP(ecdsa_signature_serialize_compact)(context, bytes, &signature);
    sum = checksum(sum, bytes, sizeof bytes);
  }
  printf("sum %08x\n", sum);
}
