// Mill keeps some memory and frees the rest. With an argument, it hangs.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t sluice = PTHREAD_MUTEX_INITIALIZER;
void *volatile kept[4];

void *sack(size_t size) { return memset(malloc(size), 1, size); }
void store(int i) { kept[i] = sack(100000); }
void sift(int depth) { if (depth) sift(depth - 1); else free(sack(500000)); }
void *miller(void *unused) { pthread_mutex_lock(&sluice); return unused; }

int main(int count, char **arguments) {
    if (count > 1) {
        pthread_t thread;
        pthread_mutex_lock(&sluice);
        pthread_create(&thread, 0, miller, 0);
        sleep(20);
    }
    for (int i = 0; i < 3; i++) store(i);
    sift(2);
    store(3);
}
