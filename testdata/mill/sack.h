template <class T> struct Sack { T grain = 0; T weigh() { return grain; } };
