// build: gfx90a -O2
// remark: masked, applied
// remark: narrow, applied
// remark: called, applied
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

static unsigned place_of(unsigned i) { return i & 7; }

void called(short *ring, const short *values, unsigned count) {
  for (unsigned i = 0; i < count; i++) ring[place_of(i)] = values[i];
}
#pragma omp end declare target
