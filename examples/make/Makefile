# make ARCH=sm_90 RUNTIME=/path/to/runtime
# With SIMULATOR=1 the program keeps its device IR, for `devicertl run`.
RUNTIME ?= ../../target/devicertl
ARCH ?= gfx90a

CC = clang-22
# The same flags compile and link.
OFFLOAD = -fopenmp --offload-arch=$(ARCH) --config="$(RUNTIME)/clang.cfg"
CFLAGS = -O2 $(OFFLOAD)
LDFLAGS = -O2 $(OFFLOAD)
LDLIBS = -lm

ifdef SIMULATOR
OFFLOAD += -foffload-lto
LDFLAGS += -Xoffload-linker -mllvm=-lto-embed-bitcode=optimized
endif

pi: pi.o curve.o
pi.o curve.o: curve.h

.PHONY: clean
clean:
	$(RM) pi *.o
