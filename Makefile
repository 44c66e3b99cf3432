# make                      the release library, in build/lib
# make demo [IMAGE=FILE]    find the edges of a PNG or JPEG photograph
# make test                 every test; `make ctest [TEST=NAME]` runs only those of ctest/, or one of them
# make bench [ARGS=...]     time the library beside OpenCV; ARGS=--help lists the options
# make lint                 formatters, linters and the check for stale headers
# make headers              regenerate include/ from the Rust source
# make check-hip            compile the GPU kernels for AMD's GPUs, and hold the HIP table against ROCm
# make check-opencl         run the GPU kernels under Oclgrind
# make install [PREFIX=DIR] [DESTDIR=DIR] [BACKEND=opencl|hip|cpu]
#
# Tests use Cargo's dev profile, which is optimised but keeps its checks, and the rest use release.
# PROFILE=dev or PROFILE=release chooses for all. A release has the OpenCL back end and the dev
# profile both, unless BACKEND names one, `all` or `cpu`.

PREFIX ?= /usr/local
IMAGE ?= examples/coffee.jpg
INCLUDE ?= include
CARGO_TARGET_DIR ?= target
CFLAGS ?= -O2 -Wall -Wextra

RUN_PROFILE := $(or $(PROFILE),release)
TEST_PROFILE := $(or $(PROFILE),dev)
OUT_release := build
OUT_dev := build/dev
RUN_OUT := $(OUT_$(RUN_PROFILE))
TEST_OUT := $(OUT_$(TEST_PROFILE))

FEATURES_opencl := --no-default-features --features opencl
FEATURES_hip := --no-default-features --features hip
FEATURES_cpu := --no-default-features
FEATURES_all := --all-features
BACKEND_release := opencl
BACKEND_dev := all
features = $(or $(FEATURES_$(or $(BACKEND),$(BACKEND_$(1)))),$(error BACKEND must be opencl, hip, all or cpu))
CARGO_TEST = cargo test --locked --profile $(TEST_PROFILE) $(call features,$(TEST_PROFILE))
ROCM := build/rocm

REQUIRE := tools/require.sh
VENV := build/venv
HEADERS := cargo run --quiet --locked --profile tool --package headers --
sources = $(shell git ls-files --cached --others --exclude-standard $(1) ':!include')

.PHONY: all library-release library-dev demo test ctest check-hip check-opencl bench lint headers install clean
.NOTPARALLEL:

all: library-$(RUN_PROFILE)

# libopenvx exports the vxu functions too. libvxu is empty, and exists for programs that link both.
library-release library-dev: LIB = $(OUT_$*)/lib
library-release library-dev: library-%:
	@$(REQUIRE) cargo cc c++
	cargo build --locked --profile $* $(call features,$*)
	@install -C -D $(CARGO_TARGET_DIR)/$(subst dev,debug,$*)/libopenvx.so $(LIB)/libopenvx.so.1
	@ln -sf libopenvx.so.1 $(LIB)/libopenvx.so
	@$(CC) -shared -nostdlib -o $(LIB)/libvxu.so.1 -xc /dev/null -L$(LIB) \
	    -Wl,-soname,libvxu.so.1,-rpath,'$$ORIGIN',--no-as-needed -lopenvx
	@ln -sf libvxu.so.1 $(LIB)/libvxu.so

demo: all
	@$(REQUIRE) stb
	$(CC) $(CFLAGS) -I$(INCLUDE) examples/edges.c -o $(RUN_OUT)/edges \
	    -L$(RUN_OUT)/lib -Wl,-rpath,'$$ORIGIN/lib' -lopenvx -lstb
	$(RUN_OUT)/edges "$(IMAGE)" build/edges.png

test: ctest
	@$(REQUIRE) python3
	$(CARGO_TEST)
	python3 -m unittest discover --start-directory conformance

ctest: library-$(TEST_PROFILE)
	@$(REQUIRE) c++ cmake stb pocl opencl
	@cmake -S ctest -B $(TEST_OUT)/ctest --log-level=WARNING \
	    -DOPENVX_LIB_DIR=$(abspath $(TEST_OUT)/lib) -DOPENVX_INCLUDE_DIR=$(abspath $(INCLUDE))
	@MAKEFLAGS=--silent cmake --build $(TEST_OUT)/ctest --parallel $$(nproc) --target $(or $(TEST),all)
	cd $(TEST_OUT)/ctest && ctest --output-on-failure --parallel $$(nproc) $(if $(TEST),-R '^$(TEST)$$')

# The tests' runs on PoCL leave the source of every kernel, and of some fused groups.
check-hip: $(ROCM)
	@$(REQUIRE) c++ pocl hip-headers
	rm -rf build/kernels
	FERROVX_DUMP=build/kernels CASES=2 $(CARGO_TEST) --test graphs -- random:: kernels:: models::
	KERNELS=build/kernels LD_LIBRARY_PATH=$(abspath $(ROCM))/lib $(CARGO_TEST) --test hip

$(ROCM):
	@$(REQUIRE) micromamba
	micromamba create --yes --quiet --prefix $(abspath $@) --channel conda-forge hip-runtime-amd

# Oclgrind interprets, one kernel at a time, so this leaves out the tests of large images.
check-opencl:
	@$(REQUIRE) oclgrind
	FERROVX_DEVICE=Oclgrind FERROVX_CACHE= CASES=2 $(CARGO_TEST) --test graphs \
	    --config 'target."cfg(all())".runner="tools/oclgrind.sh"' -- --test-threads 1 random:: tensor:: hog:: control::

bench: all $(VENV)/bench
	$(VENV)/bin/python -m bench --library $(RUN_OUT)/lib/libopenvx.so $(ARGS)

lint: $(VENV)/bench $(VENV)/tools
	@$(REQUIRE) cargo cc c++ clang-format shellcheck
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets --all-features -- -D warnings
	$(HEADERS) --check
	clang-format --dry-run --Werror $(call sources,'*.c' '*.cpp' '*.h')
	shellcheck $(call sources,'*.sh' .ci/run)
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/ruff check
	$(VENV)/bin/mypy

headers:
	$(HEADERS)

install: all
	tools/install.sh $(RUN_OUT)/lib $(or $(BACKEND),$(BACKEND_$(RUN_PROFILE))) "$(DESTDIR)$(PREFIX)"

clean:
	rm -rf build
	cargo clean

# A stamp for each requirements file that has been installed in the virtual environment.
$(VENV)/%: %/requirements.txt
	@$(REQUIRE) venv
	@echo "Installing the Python packages of $< in $(VENV)"
	@test -x $(VENV)/bin/pip || python3 -m venv $(VENV)
	@$(VENV)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@
