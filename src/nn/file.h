/* What the reader and the writer of network files share. docs/files.md gives the format.
 *
 * A file is a sequence of tokens. The checksum is of the tokens, each followed by a space, so it
 * survives a change of line ends or blanks. */
#ifndef PLSSVM_NN_FILE_H
#define PLSSVM_NN_FILE_H

#include <plssvm_c/nn.h>

#include <zlib.h>

#define NETWORK_MAGIC "plssvm_network"
enum { NETWORK_VERSION = 1 };

static inline const char *loss_name(plssvm_nn_loss_kind loss) {
    static const char *const names[] = {"squared", "logistic", "softmax"};
    return names[loss];
}

static inline uLong add_to_checksum(uLong checksum, const char *token, size_t length) {
    return crc32_z(crc32_z(checksum, (const Bytef *)token, length), (const Bytef *)" ", 1);
}

#endif
