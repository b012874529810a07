# The test firmware for each simulated board, and the sketches. Everything goes to $(OUT).
OUT ?= ../../target/firmware
ARDUINO ?= /usr/share/arduino

library := ../../src
sources := $(wildcard $(library)/*/*.c)
helpers := $(wildcard $(library)/helpers/*.c)
assembly := $(wildcard $(library)/*/*.S)
headers := $(wildcard $(library)/*.h $(library)/*/*.h *.h)

flags := -std=c99 -Os -Wall -Wextra -Wshadow -Werror -ffunction-sections -fdata-sections -I$(library)
bare := -ffreestanding -isystem freestanding
smallest := '-DFIRMWARE_CIPHERS=&prisec_chacha20_poly1305' -DFIRMWARE_BUFFER_SIZE=128
usual := '-DFIRMWARE_CIPHERS=&prisec_chacha20_poly1305,&prisec_ascon_aead128' -DFIRMWARE_BUFFER_SIZE=128

cc.atmega328p := avr-gcc -mmcu=atmega328p -flto -mcall-prologues -mrelax -mstrict-X
cc.cortex-m3 := arm-none-eabi-gcc -mcpu=cortex-m3 -mthumb $(bare)
cc.esp8266 := xtensa-lx106-elf-gcc -mlongcalls -mtext-section-literals $(bare)
cc.msp430 := clang --target=msp430 $(bare)

link.atmega328p = $(cc.atmega328p) -Os -Wl,--gc-sections $^
link.cortex-m3 = $(cc.cortex-m3) -nostdlib -Wl,--gc-sections -T cortex-m3.ld $^ -lgcc
link.msp430 = ld.lld --gc-sections --nmagic -z muldefs -T ../crypto/msp430/memory.ld $^
# There is no simulator, so the board's functions stay undefined.
link.esp8266 = $(cc.esp8266) -nostdlib -Wl,--gc-sections,--entry=main,--unresolved-symbols=ignore-in-object-files $^ -lgcc

objects.atmega328p := atmega328p.c $(assembly)
objects.cortex-m3 := cortex-m3.c freestanding/string.c
objects.esp8266 := freestanding/string.c
objects.msp430 := msp430.c freestanding/string.c runtime.c

simulated := atmega328p cortex-m3 msp430
vpath %.c $(dir $(sources)) freestanding ../crypto/msp430
vpath %.S $(dir $(assembly))

vpath %.ino ../../examples/Sensor ../../examples/Provision UdpOverSerial

.PHONY: all
.SECONDARY:
all: $(foreach board,$(simulated),$(OUT)/$(board)/remote.elf $(OUT)/$(board)/provisioner.elf) \
	$(foreach board,atmega328p cortex-m3 esp8266,$(OUT)/$(board)/smallest.elf) $(OUT)/simavr-board \
	$(OUT)/cortex-m3/keyed.elf $(OUT)/atmega328p/helped.elf $(foreach board,$(simulated) esp8266,$(OUT)/$(board)/same-size) \
	$(foreach sketch,Sensor Provision UdpOverSerial,$(OUT)/sketches/$(sketch).elf)

define board_rules
$(OUT)/$(1)/%.o: %.c $(headers) | $(OUT)/$(1)
	$(cc.$(1)) $(flags) $(usual) -c $$< -o $$@
$(OUT)/$(1)/%.o: %.S $(headers) | $(OUT)/$(1)
	$(cc.$(1)) -c $$< -o $$@
$(OUT)/$(1)/smallest.o: remote.c $(headers) | $(OUT)/$(1)
	$(cc.$(1)) $(flags) $(smallest) -c $$< -o $$@
$(OUT)/$(1)/%.elf: $(OUT)/$(1)/%.o $(patsubst %,$(OUT)/$(1)/%.o,$(basename $(notdir $(sources) $(objects.$(1)))))
	$$(link.$(1)) -o $$@
$(OUT)/$(1)/without-helpers.elf: $(OUT)/$(1)/smallest.o $(patsubst %,$(OUT)/$(1)/%.o,$(basename $(notdir $(filter-out $(helpers),$(sources)) $(objects.$(1)))))
	$$(link.$(1)) -o $$@
$(OUT)/$(1):
	mkdir -p $$@
endef
$(foreach board,$(simulated) esp8266,$(eval $(call board_rules,$(board))))

# Firmware that calls no helper must be no larger for their being in the library.
$(OUT)/%/same-size: $(OUT)/%/smallest.elf $(OUT)/%/without-helpers.elf
	test "$$(size $^ | awk 'NR > 1 {print $$1, $$2, $$3}' | uniq -c | awk '{print $$1}')" = 2 || { size $^; false; }
	touch $@

# The smallest firmware with forward secrecy, for its size. X25519 and the generator stay undefined.
$(OUT)/cortex-m3/keyed.elf: remote.c $(wildcard $(library)/client/*.c) \
		$(patsubst %.c,$(OUT)/cortex-m3/%.o,$(notdir $(wildcard $(library)/crypto/*.c $(library)/wire/*.c) $(objects.cortex-m3)))
	$(link.cortex-m3) $(flags) $(subst 128,195,$(smallest)) -DPRISEC_FORWARD_SECRECY=1 \
		-Wl,--unresolved-symbols=ignore-in-object-files -o $@

$(OUT)/simavr-board: simavr_board.c | $(OUT)/atmega328p
	$(CC) -O2 -Wall -Wextra -Werror -isystem /usr/include/simavr $< -lsimavr -o $@

# Debian's core uses DECIMAL_DIG, which its compiler does not define for C++.
$(OUT)/sketches/%.elf: %.ino $(sources) $(assembly) $(headers)
	mkdir -p $(@D)/$* $(@D)/libraries
	ln -sfn $(abspath $(library)/..) $(@D)/libraries/PRISEC
	arduino-builder -compile -fqbn arduino:avr:uno -tools /usr/bin \
		-hardware $(ARDUINO)/hardware -hardware $(ARDUINO)-builder \
		-libraries $(@D)/libraries -build-path $(abspath $(@D)/$*) \
		-prefs compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__ $<
	cp $(@D)/$*/$*.ino.elf $@
