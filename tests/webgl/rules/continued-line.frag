#define ONE \
    1
void main() {}
// webgl1: ok, webgl2: ok
