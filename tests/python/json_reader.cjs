// Reads [tokenizer.json text, inputs] and writes the ids and decoded texts of npm's @huggingface/tokenizers.
const { Tokenizer } = require("@huggingface/tokenizers");

const [text, inputs] = JSON.parse(require("fs").readFileSync(0, "utf8"));
const tokenizer = new Tokenizer(JSON.parse(text), { clean_up_tokenization_spaces: false });
const ids = inputs.map((input) => tokenizer.encode(input, { add_special_tokens: false }).ids);
const decoded = ids.map((sequence) => (sequence.length ? tokenizer.decode(sequence) : ""));
process.stdout.write(JSON.stringify([ids, decoded]));
