/* Recognises a file that was given as text by mistake. */
#ifndef SPF_FORMATS_TEXT_NOT_TEXT_H
#define SPF_FORMATS_TEXT_NOT_TEXT_H

#include "base/text.h"

/* How much of the start of a file is needed to recognise most formats. */
enum { SPF_SIGNATURE_SIZE = 10 };

/* What the file that starts with `head` is, and what to do with it; NULL if it may be UTF-8 text. */
const char *spf_explain_if_not_text(spf_text head);

#endif
