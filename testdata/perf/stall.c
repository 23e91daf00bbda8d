// Three workers share a lock, which a flusher takes four times and holds while it computes.
// For each flush it prints when the rest before it began and ended, and when the flush itself
// did, in nanoseconds of CLOCK_MONOTONIC.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <time.h>

enum { WORKERS = 3, FLUSHES = 4, MILLISECOND = 1000000 };

static pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static volatile int done;

static long long now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1000LL * MILLISECOND + t.tv_nsec;
}

static void compute(long long nanos) {
  for (long long end = now() + nanos; now() < end;)
    for (volatile int i = 0; i < 20000; i++) continue;
}

static void rest(long nanos) { nanosleep(&(struct timespec){0, nanos}, NULL); }

static void parse_request(void) { compute(2 * MILLISECOND); }
static void render_reply(void) { compute(3 * MILLISECOND); }
static void flush_cache(void) { compute(150 * MILLISECOND); }

static void *serve(void *unused) {
  pthread_setname_np(pthread_self(), "worker");
  while (!done) {
    pthread_rwlock_rdlock(&lock);
    parse_request();
    render_reply();
    pthread_rwlock_unlock(&lock);
  }
  return unused;
}

static void *flush_now_and_then(void *unused) {
  pthread_setname_np(pthread_self(), "flusher");
  for (int i = 0; i < FLUSHES; i++) {
    long long resting = now();
    rest(350 * MILLISECOND);
    long long rested = now();
    pthread_rwlock_wrlock(&lock);
    long long began = now();
    flush_cache();
    long long ended = now();
    pthread_rwlock_unlock(&lock);
    printf("%lld %lld %lld %lld\n", resting, rested, began, ended);
  }
  rest(200 * MILLISECOND);
  done = 1;
  return unused;
}

int main(void) {
  pthread_t threads[WORKERS + 1];
  for (int i = 0; i <= WORKERS; i++) pthread_create(&threads[i], NULL, i < WORKERS ? serve : flush_now_and_then, NULL);
  for (int i = 0; i <= WORKERS; i++) pthread_join(threads[i], NULL);
}
