// llama.cpp's vocabulary, loaded without weights.
#include <memory>
#include <string_view>
#include <vector>

#include "llama.h"

class Peer {
public:
  Peer(const char *path, int) : model(load(path), llama_model_free) {}

  bool is_loaded() const {
    return model != nullptr;
  }

  void encode(int, std::string_view text, std::vector<int> &ids) {
    int count = -static_cast<int>(text.size()) - 16;
    while (count < 0) {
      ids.resize(-count);
      count = llama_tokenize(llama_model_get_vocab(model.get()), text.data(), static_cast<int>(text.size()),
                             ids.data(), -count, false, false);
    }
    ids.resize(count);
  }

private:
  static llama_model *load(const char *path) {
    llama_log_set([](ggml_log_level, const char *, void *) {}, nullptr);
    llama_model_params parameters = llama_model_default_params();
    parameters.vocab_only = true;
    return llama_model_load_from_file(path, parameters);
  }

  std::unique_ptr<llama_model, void (*)(llama_model *)> model;
};

#include "batch.h"
