# Run as a script: writes INPUT's bytes to OUTPUT as the C constant sw_data_NAME.
file(READ ${INPUT} hex HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
file(WRITE ${OUTPUT} "#include \"format/support/embed.h\"
static const unsigned char bytes[] = {${bytes}0};
const sw_str sw_data_${NAME} = {(const char *)bytes, sizeof bytes - 1};\n")
