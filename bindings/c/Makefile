# Builds and installs the C library on Linux. docs/c.md lists the targets.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
export CARGO_TARGET_DIR ?= $(abspath ../../target)

built := $(CARGO_TARGET_DIR)/release
version := $(shell sed -n 's/^version = "\(.*\)"/\1/p' ../Cargo.toml)
cbindgen := cbindgen --quiet --config cbindgen.toml src/lib.rs

cores := cortex-m4 cortex-m4-soft cortex-m0plus cortex-m33 riscv32

.PHONY: all install $(cores) header check-header

# The static library is linked into one object whose only global symbols are Petrel's. Rust's runtime
# would otherwise clash with that of another Rust library in the same program.
all:
	cargo build --locked --release -p petrel-c
	mkdir -p "$(built)/c"
	$(LD) -r --force-group-allocation --gc-sections -o "$(built)/c/petrel.o" \
	  $$(nm -Dj --defined-only "$(built)/libpetrel.so" | sed 's/^/-u /') "$(built)/libpetrel.a"
	objcopy --wildcard --keep-global-symbol='petrel_*' -R .llvmbc -R .llvmcmd "$(built)/c/petrel.o"
	$(AR) rcs "$(built)/c/libpetrel.a" "$(built)/c/petrel.o"

# It builds nothing, so that root needs no Rust.
install:
	install -d "$(DESTDIR)$(PREFIX)/include" "$(DESTDIR)$(LIBDIR)/pkgconfig"
	install -m 644 include/petrel.h "$(DESTDIR)$(PREFIX)/include"
	install -m 644 "$(built)/c/libpetrel.a" "$(DESTDIR)$(LIBDIR)"
	install -m 755 "$(built)/libpetrel.so" "$(DESTDIR)$(LIBDIR)/libpetrel.so.0"
	ln -sf libpetrel.so.0 "$(DESTDIR)$(LIBDIR)/libpetrel.so"
	sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@VERSION@|$(version)|' \
	  -e 's|@LIBDIR@|$(LIBDIR)|' -e 's|^libdir=$(PREFIX)/|libdir=$${prefix}/|' \
	  petrel.pc.in >"$(DESTDIR)$(LIBDIR)/pkgconfig/petrel.pc"

cortex-m4: target := thumbv7em-none-eabihf
cortex-m4-soft: target := thumbv7em-none-eabi
cortex-m0plus: target := thumbv6m-none-eabi
cortex-m33: target := thumbv8m.main-none-eabi
riscv32: target := riscv32imc-unknown-none-elf

$(cores):
	PETREL_TARGET=$(target) ../../firmware/cargo-m4 rustc --locked --profile device --no-default-features \
	  --crate-type staticlib

header:
	$(cbindgen) --output include/petrel.h

check-header:
	$(cbindgen) | diff -u include/petrel.h -
