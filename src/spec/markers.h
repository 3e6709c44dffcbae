/* A *marker* is a character or two that one step of a written file puts into the text, for a later step to
 * find. Markers are made of the noncharacters U+FDD0 to U+FDEF, which Unicode sets aside for such use. */
#ifndef SPF_SPEC_MARKERS_H
#define SPF_SPEC_MARKERS_H

enum { SPF_LOWEST_MARKER = 0xFDD0, SPF_HIGHEST_MARKER = 0xFDEF };
#define SPF_MARKER_LEAD "\xEF\xB7\x90"
#define SPF_MARKER_BETWEEN SPF_MARKER_LEAD "\xEF\xB7\x91" /* between two character-map rules */
#define SPF_MARKER_INSIDE SPF_MARKER_LEAD "\xEF\xB7\x92"  /* between two characters of one rule */
#define SPF_MARKER_DELETED SPF_MARKER_LEAD "\xEF\xB7\xAB" /* where the character map deleted something */
#define SPF_MARKER_FIRST "\xEF\xB7\xAC"     /* starts the first stretch, in the files of release 0.1 */
#define SPF_MARKER_ODD_START "\xEF\xB7\xAD" /* see formats/hf_write/spaces.c */
#define SPF_MARKER_UNKNOWN "\xEF\xB7\xAE"   /* stands for any unknown character */
#define SPF_MARKER_HIDDEN "\xEF\xB7\xAF"    /* on both sides of the id that starts a hidden name */

/* Starts the text while the character map runs. A noncharacter would get SPF_MARKER_BETWEEN before it, so
 * this one is for private use. */
enum { SPF_START_CHARACTER = 0x10FFFD };
#define SPF_MARKER_START "\xF4\x8F\xBF\xBD"

/* U+0085 is white space to `tokenizers`, but not to the standard character maps. Where WhitespaceSplit runs,
 * it is replaced by a character that those maps delete. */
#define SPF_NEXT_LINE "\xC2\x85"
#define SPF_NEXT_LINE_STAND_IN "\x01"

#endif
