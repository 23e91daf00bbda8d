// Mill has a header and a template to compile.
#include "sub/../sack.h"
int main() { return Sack<int>().weigh() + Sack<long>().weigh(); }
