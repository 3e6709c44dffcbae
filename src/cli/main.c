#include <stdio.h>
#include <stdlib.h>

#include "commands.h"
#include "output.h"
#include "report.h"
#include "system.h"

static void print_version(void) {
  const char *kernel = spfast_kernel();
  if (!kernel) fail("SPFAST_KERNEL names a kernel that this machine cannot run; unset it");
  char line[200];
  snprintf(line, sizeof line, "spfast %s (%s, %s kernel)\n", spfast_version(), spfast_architecture(), kernel);
  output_print(spf_text_of(line));
}

static void run_on_tokenizer(const options *given) {
  void (*const commands[COMMAND_COUNT])(const spfast_tokenizer *, const options *) = {
      [ENCODE] = run_encode,
      [DECODE] = given->pieces ? run_decode_pieces : run_decode,
      [NORMALIZE] = run_normalize,
      [INSPECT] = run_inspect};
  spfast_tokenizer *tokenizer;
  spfast_error error;
  check(spfast_load_file(given->source, &given->load, &tokenizer, &error), &error);
  if (given->command != INSPECT) /* its report lists the warnings */
    for (size_t i = 0; spfast_load_warning(tokenizer, i); i++) warn("%s", spfast_load_warning(tokenizer, i));
  commands[given->command](tokenizer, given);
  spfast_free(tokenizer);
}

int main(int count, char **arguments) {
  arguments = system_start(&count, arguments, output_discard_all);
  if (count < 2) fail_usage("name a command: convert, encode, decode, normalize, inspect or train");
  if (strcmp(arguments[1], "--version") == 0) {
    print_version();
  } else if (strcmp(arguments[1], "--help") == 0 || strcmp(arguments[1], "-h") == 0) {
    print_help(COMMAND_COUNT);
  } else {
    options given = parse_options(arguments + 1, (size_t)count - 1);
    if (given.help)
      print_help(given.command);
    else if (given.command == CONVERT)
      run_convert(&given);
    else if (given.command == TRAIN)
      run_train(&given);
    else
      run_on_tokenizer(&given);
    free_options(&given);
  }
  return EXIT_SUCCESS;
}
