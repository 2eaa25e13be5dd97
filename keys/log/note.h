/* Signed notes (C2SP signed-note): lines of text, a blank line, and a line for each signature. */
#pragma once
#include "keys/key.h"

enum { SW_NOTE_MAX_SIGNATURES = 16 };

typedef struct {
    sw_str text;       /* All of it. */
    sw_str body;       /* What is signed, with its closing newline. */
    sw_str signatures; /* The lines after the blank one. */
} sw_note;

/* Takes the note at the start of *rest, whose body has no blank line, and leaves what follows its signatures. */
SW_MUST_CHECK bool sw_note_take(sw_str *rest, sw_note *out);
/* The same for a text that is one note and no more. */
SW_MUST_CHECK bool sw_note_parse(sw_str text, sw_note *out);
/* Signatures under other names or keys are passed over. */
SW_MUST_CHECK bool sw_note_is_signed_by(const sw_note *note, const char *name, const sw_public_key *key);

/* Appends a signature line. The caller has written the body and the blank line. */
void sw_note_add_signature(const char *name, const sw_public_key *key, const sw_signature *signature, sw_buf *out);
/* Appends a whole note. */
void sw_note_write(sw_str body, const char *name, const sw_secret_key *key, sw_buf *out);
/* Appends `NAME+ID+KEY`, the form in which other programs take a key. */
void sw_note_write_verifier(const char *name, const sw_public_key *key, sw_buf *out);
