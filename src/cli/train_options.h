/* The part of the command line that follows spm_train. */
#ifndef CLI_TRAIN_OPTIONS_H
#define CLI_TRAIN_OPTIONS_H

#include "options.h"

void add_training_flag(options *parsed, spf_text name, const char *value);
/* Takes arguments[at] as a flag of the trainer, and returns the position of the last argument that it took.
 */
size_t take_training_flag(options *parsed, char **arguments, size_t at);
/* Adds the operands to the files of --input, and chooses the output. */
void settle_training_files(options *parsed, char **operands, size_t count);

#endif
