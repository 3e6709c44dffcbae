/* One function for each command. It returns only if all went well. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "options.h"

void run_convert(const options *given);
void run_train(const options *given);
void run_encode(const spfast_tokenizer *tokenizer, const options *given);
void run_decode(const spfast_tokenizer *tokenizer, const options *given);
void run_decode_pieces(const spfast_tokenizer *tokenizer, const options *given);
void run_normalize(const spfast_tokenizer *tokenizer, const options *given);
void run_inspect(const spfast_tokenizer *tokenizer, const options *given);

/* The parts of `convert` that `train` ends with too. */
spfast_convert_options conversion_settings(const options *given);
void write_conversion(const spfast_conversion *conversion, const options *given);

/* COMMAND_COUNT asks for the overview. */
void print_help(command topic);

#endif
