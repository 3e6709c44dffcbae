#include "commands.h"
#include "output.h"
#include "report.h"

static const struct {
  const char *usage, *details, *examples;
} topics[COMMAND_COUNT] = {
    [CONVERT] = {"  spfast convert SOURCE [-o OUT] [--to json|folder|model] [--force] [--strict]\n"
                 "                 [--style exact|standard]\n",
                 "convert writes a tokenizer.json or a model that gives the source's ids, and warns where it "
                 "cannot.\n"
                 "  -o, --output OUT     NAME.json for one file (default tokenizer.json), - for standard\n"
                 "                       output, any other name for a folder that AutoTokenizer loads\n"
                 "  --to FORMAT          json, folder, or model for a SentencePiece model (default name\n"
                 "                       tokenizer.model), whatever OUT is called\n"
                 "  --force              overwrite files that are in the way\n"
                 "  --strict             write nothing and fail if ids could differ\n"
                 "  --style STYLE        exact (default), or standard for the conventional shape\n",
                 "  spfast convert tokenizer.model -o tokenizer.json\n"
                 "  spfast convert tokenizer.model --family llama -o converted\n"
                 "  spfast convert tokenizer.json --to model -o rebuilt.model\n"},
    [ENCODE] =
        {"  spfast encode  SOURCE [FILE...] [--text STRING] [--whole | --jsonl FIELD] [--format FORMAT]\n"
         "                 [--add-special] [--parse-special] [--threads N] [-o OUT] [--force]\n"
         "                 [--skip-bad-rows] [--sample ALPHA [--nbest-size N] [--seed N]]\n",
         "encode turns each line of the files, or of standard input, into a line of ids.\n"
         "  --text STRING        encode this one document\n"
         "  --whole              each file, unchanged, is one document\n"
         "  --jsonl FIELD        each line is a JSON object, and its string FIELD is the document\n"
         "  --skip-bad-rows      leave out lines that are not such objects, and say how many\n"
         "  --format FORMAT      ids (default), pieces, json, or count for the number of ids;\n"
         "                       little-endian u16 or u32, for which OUT.idx gets the start of each\n"
         "                       document and the end, as u64; or megatron, for OUT.bin and OUT.idx\n"
         "  --add-special        apply the template, such as a leading BOS\n"
         "  --parse-special      spellings of special tokens in the text become their ids\n"
         "  --sample ALPHA       divide each document at random: Unigram's smoothing, or BPE's dropout\n"
         "  --nbest-size N       Unigram draws from the N best paths; -1 (default) means all\n"
         "  --seed N             the same seed gives the same samples\n"
         "  --threads N          default: every processor that this process may use\n"
         "  -o, --output OUT     write to a file; --force overwrites it\n",
         "  spfast encode tokenizer.model --text 'Hello world' --format pieces\n"
         "  spfast encode tokenizer.model corpus.jsonl --jsonl text --format u32 -o corpus.bin\n"
         "  spfast encode tokenizer.model corpus.jsonl --jsonl text --format megatron -o train\n"},
    [DECODE] = {"  spfast decode  SOURCE [FILE...] [--pieces | --format FORMAT] [--keep-special]\n"
                "                 [--whole | --jsonl FIELD] [-o OUT] [--force]\n",
                "decode turns each line of ids in the files, or in standard input, into a line of text.\n"
                "  --pieces             read pieces, separated by spaces; text that is no piece is kept\n"
                "  --format FORMAT      ids, u16, u32 or megatron; a binary file's index tells it too\n"
                "  --jsonl FIELD        write each text as the string FIELD of a JSON object\n"
                "  --keep-special       spell out special tokens\n"
                "  --whole              each file is one sequence, and no line feed is added to its text\n"
                "  -o, --output OUT     write to a file; --force overwrites it\n",
                "  echo 310 311 312 | spfast decode tokenizer.model\n"},
    [NORMALIZE] =
        {"  spfast normalize SOURCE [FILE...] [--text STRING] [--whole] [--json] [-o OUT] [--force]\n",
         "normalize prints each line of the files, or of standard input, as the model sees it.\n"
         "  --text STRING        normalize this one document\n"
         "  --whole              each file, unchanged, is one document, and no line feed is added\n"
         "  --json               print an object with the text, and the offset that each byte came from\n"
         "  -o, --output OUT     write to a file; --force overwrites it\n",
         "  spfast normalize tokenizer.model --text 'Hello  world'\n"},
    [INSPECT] = {"  spfast inspect SOURCE [--json]\n",
                 "inspect reports the algorithm, sizes, special ids, normalization, family and template.\n"
                 "  --json               report as one JSON object\n",
                 "  spfast inspect tokenizer.model\n"},
    [TRAIN] = {"  spfast train   [FILE...] -o OUT [--vocab-size N] [--model-type unigram|bpe|char|word]\n"
               "                 [--jsonl FIELD] [--threads N] [--force] [FLAG...]\n",
               "train learns a SentencePiece model from the lines of the files, or of standard input.\n"
               "  -o, --output OUT     NAME.model, NAME.json, or any other name for a folder; --to, --style\n"
               "                       and --strict are as for convert\n"
               "  --model-prefix NAME  write NAME.model and NAME.vocab, as spm_train does\n"
               "  --jsonl FIELD        as for encode, with --skip-bad-rows\n"
               "  FLAG                 a flag of spm_train, spelled with - or _; train --help lists them\n",
               "  spfast train corpus.jsonl --jsonl text --model-type char -o trained.model\n"},
};

static const char source_help[] =
    "SOURCE is a SentencePiece model, a tokenizer.json, a GGUF file or a Hugging Face folder.\n"
    "Every command takes:\n"
    "  --bos, --eos         the template starts with BOS, ends with EOS\n"
    "  --no-bos, --no-eos   take BOS, EOS out of the template\n"
    "  --special-token TOKEN  this piece is special too; it may be repeated\n"
    "  --pad-token TOKEN    this piece pads, and is special\n"
    "  --prefix-space MODE  which text between special tokens gets the prefix: every, first or never\n"
    "  --lang CODE          the language, for a translation family\n"
    "  --target             the target side of a translation family\n"
    "  --family NAME        read the source as one of:";

static void append_families(spf_buffer *help) {
  enum { INDENT = 22, WIDTH = 96 };
  size_t column = WIDTH;
  for (size_t i = 0; spfast_family_name(i); i++) {
    const char *name = spfast_family_name(i);
    if (column + 1 + strlen(name) > WIDTH) {
      spf_buffer_format(help, "\n%*s", INDENT, "");
      column = INDENT;
    }
    spf_buffer_format(help, " %s", name);
    column += 1 + strlen(name);
  }
  spf_buffer_append_string(help, "\n");
}

static void append_training_flags(spf_buffer *help) {
  spf_buffer_append_string(help, "\nThe flags, with their defaults:\n");
  for (size_t i = 0; spfast_train_flag(i).name.data; i++)
    spf_buffer_format(help, "  --%s=%s\n", spfast_train_flag(i).name.data, spfast_train_flag(i).text.data);
}

void print_help(command topic) {
  bool is_overview = topic == COMMAND_COUNT;
  size_t first = is_overview ? 0 : topic;
  size_t end = is_overview ? COMMAND_COUNT : first + 1;
  spf_buffer help = new_buffer();
  if (is_overview)
    spf_buffer_append_string(&help, "spfast: an exact, fast SentencePiece tokenizer and converter.\n\n");
  spf_buffer_append_string(&help, "Usage:\n");
  for (size_t i = first; i < end; i++) spf_buffer_append_string(&help, topics[i].usage);
  if (is_overview) spf_buffer_append_string(&help, "  spfast --version\n");
  spf_buffer_append_string(&help, "\nExamples:\n");
  for (size_t i = first; i < end; i++) spf_buffer_append_string(&help, topics[i].examples);
  for (size_t i = first; i < end; i++) spf_buffer_format(&help, "\n%s", topics[i].details);
  if (topic == TRAIN) append_training_flags(&help);
  spf_buffer_format(&help, "\n%s", source_help);
  append_families(&help);
  spf_buffer_append_string(&help, "\nExit status: 0 success, 1 bad input or a failed check, 2 bad usage.\n");
  output_print(spf_buffer_text(&help));
  spf_buffer_free(&help);
}
