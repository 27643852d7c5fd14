// Encodes a made-up sound as speech, as music and as a blend of both, and decodes it with a packet lost now and then.
#include <opus.h>

#include "workload.h"

enum { RATE = 48000, FRAME = RATE / 50, LONGEST_PACKET = 1500 };

// Two triangle waves that glide, and some noise.
static void sound(opus_int16 *samples, int channels, int frame) {
  static uint16_t phases[2];
  for (int i = 0; i < FRAME * channels; i++) {
    int voice = i % 2;
    phases[voice] += 300 + 170 * voice + 13 * (frame % 40);
    samples[i] = abs(phases[voice] - 32768) / 2 - 8192 + (int)draw(800);
  }
}

static void round_trip(int application, int channels, int bits_a_second, int frames) {
  int status;
  OpusEncoder *encoder = opus_encoder_create(RATE, channels, application, &status);
  REQUIRE(status == OPUS_OK && opus_encoder_ctl(encoder, OPUS_SET_BITRATE(bits_a_second)) == OPUS_OK);
  OpusDecoder *decoder = opus_decoder_create(RATE, channels, &status);
  REQUIRE(status == OPUS_OK);

  uint32_t sum = 0;
  for (int frame = 0; frame < frames; frame++) {
    opus_int16 samples[2 * FRAME];
    unsigned char packet[LONGEST_PACKET];
    sound(samples, channels, frame);
    int size = opus_encode(encoder, samples, FRAME, packet, LONGEST_PACKET);
    REQUIRE(size > 0);
    int is_lost = frame % 16 == 2;
    REQUIRE(opus_decode(decoder, is_lost ? NULL : packet, size, samples, FRAME, 0) == FRAME);
    sum = checksum(sum, packet, size);
    for (int i = 0; i < FRAME * channels; i++) sum = sum * 31 + (uint16_t)samples[i];
  }
  printf("%d bits a second: sum %08x\n", bits_a_second, (unsigned)sum);
  opus_encoder_destroy(encoder);
  opus_decoder_destroy(decoder);
}

int main(int argc, char **argv) {
  int frames = 3 * scale_from(argc, argv);
  round_trip(OPUS_APPLICATION_VOIP, 1, 12000, frames);
  round_trip(OPUS_APPLICATION_VOIP, 1, 28000, frames);
  round_trip(OPUS_APPLICATION_AUDIO, 2, 96000, frames);
}
