/* read, write, close and dup. Windows has them too, in another header. */
#ifndef SPF_BASE_DESCRIPTORS_H
#define SPF_BASE_DESCRIPTORS_H

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#endif
