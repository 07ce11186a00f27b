// build: gfx90a -O2
// remark: masked, applied
// remark: narrow, applied
// remark: called, applied
// remark: collapsed, applied
// CHECK-LABEL: @masked
// CHECK: !llvm.loop ![[LOOP:[0-9]+]]
// CHECK: ![[LOOP]] = distinct !{![[LOOP]], {{.*}}![[UNROLL:[0-9]+]], ![[SCALAR:[0-9]+]]}
// CHECK: ![[UNROLL]] = !{!"llvm.loop.unroll.disable"}
// CHECK: ![[SCALAR]] = !{!"llvm.loop.isvectorized", i32 1}
#pragma omp begin declare target
void masked(short *ring, const short *values, unsigned count) {
#pragma nounroll
  for (unsigned i = 0; i < count; i++) ring[i % 4] = values[i];
}

void narrow(short *ring, const short *values, unsigned char place, unsigned count) {
  for (unsigned i = 0; i < count; i++) ring[place++] = values[i];
}

static unsigned place_of(unsigned i, unsigned size) { return i & (size - 1); }

void called(short *ring, const short *values, unsigned count) {
  for (unsigned i = 0; i < count; i++) ring[place_of(i, 8)] = values[i];
}

void collapsed(short *out, const short *weights, int rows) {
#pragma omp simd collapse(2)
  for (int row = 0; row < rows; row++)
    for (int column = 0; column < 4; column++) out[row * 4 + column] = weights[column];
}
#pragma omp end declare target
