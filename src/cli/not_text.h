/* Recognises a file that was given as text by mistake. */
#ifndef CLI_NOT_TEXT_H
#define CLI_NOT_TEXT_H

#include "base/text.h"

/* How much of the start of a file is needed to recognise most formats. */
enum { SIGNATURE_SIZE = 10 };

/* What the file that starts with `head` is, and what to do with it; NULL if it may be UTF-8 text. */
const char *explain_if_not_text(spf_text head);

#endif
