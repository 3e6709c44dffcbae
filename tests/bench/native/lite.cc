// SentencePiece Lite with its token cache, one for each thread, at the largest size.
#include <fstream>
#include <iterator>

#include "cached_sentencepiece_lite.h"

namespace lite = sentencepiece::lite;

class Peer {
public:
  Peer(const char *path, int threads) : processor(read(path)) {
    for (int i = 0; i < threads; i++) caches.emplace_back(lite::TokenCache::Capacity::kLarge);
  }

  bool is_loaded() const {
    return processor.status() == lite::StatusCode::kOk;
  }

  void encode(int thread, std::string_view text, std::vector<int> &ids) {
    lite::CachedSentencePieceLite::Encode(processor, caches[thread], text, &ids);
  }

private:
  static std::shared_ptr<std::string> read(const char *path) {
    std::ifstream file(path, std::ios::binary);
    return std::make_shared<std::string>(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
  }

  lite::SentencePieceLiteProcessor processor;
  std::vector<lite::TokenCache> caches;
};

#include "batch.h"
