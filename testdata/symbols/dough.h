template <typename T> inline __attribute__((always_inline)) T mix(T flour, T water) {
  return (flour * 31 + water) % 1000003;
}

static inline __attribute__((always_inline)) long fold(long dough) {
  long folded = mix<long>(dough, 5);
  return folded ^ mix<long>(folded, dough);
}
