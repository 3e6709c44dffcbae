/* The chat templates that a folder keeps in files of their own. */
#ifndef SPF_FORMATS_FOLDER_TEMPLATE_FILES_H
#define SPF_FORMATS_FOLDER_TEMPLATE_FILES_H

#include "formats/folder/folder.h"

/* Sets the config's `chat_templates`: the default one, and then the others in the order of their names. */
spfast_status spf_read_template_files(spf_folder *folder, spf_config *config);

#endif
