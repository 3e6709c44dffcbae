// A batch call for peers that have no Python binding. Define Peer first, with a constructor from a path and a
// thread count, is_loaded(), and encode(thread, text, ids).
#include <atomic>
#include <memory>
#include <string_view>
#include <thread>
#include <vector>

struct Bench {
  Peer peer;
  int threads;
  std::vector<std::vector<int>> ids;
};

extern "C" {

Bench *bench_load(const char *path, int threads) {
  std::unique_ptr<Bench> bench(new Bench{Peer(path, threads), threads, {}});
  return bench->peer.is_loaded() ? bench.release() : nullptr;
}

void bench_free(Bench *bench) {
  delete bench;
}

void bench_encode(Bench *bench, const char *const *texts, const int *sizes, int count) {
  bench->ids.resize(count);
  std::atomic<int> next{0};
  auto work = [&](int thread) {
    for (int i; (i = next++) < count;)
      bench->peer.encode(thread, std::string_view(texts[i], sizes[i]), bench->ids[i]);
  };
  std::vector<std::jthread> helpers;
  for (int thread = 1; thread < bench->threads; thread++) helpers.emplace_back(work, thread);
  work(0);
}

const int *bench_ids(const Bench *bench, int index, int *count) {
  *count = static_cast<int>(bench->ids[index].size());
  return bench->ids[index].data();
}
}
