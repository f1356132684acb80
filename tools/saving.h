/* Writing single files. */
#ifndef TOOLS_SAVING_H
#define TOOLS_SAVING_H

#include "attempt.h"
#include "command.h"

/* Those that lead to a file, as far as they are missing. */
calo_status create_folders(attempt *work, const char *path);

/* The text, or else the picture. A signal meanwhile leaves no part of it behind. */
calo_status save_file(attempt *work, const calo_image *picture, const calo_blob *text,
                      const char *path, const calo_save_options *options);

/* The rest is for the commands that have no plan. */

/* Each refuses a file that could not be written, or exists without --force, and prints why. */
calo_status check_text_file(const request *asked, const char *path, bool creates_folders);
calo_status check_picture_file(const request *asked, const char *path, bool creates_folders);

/* To standard output for NULL or "-". Creates folders as needed, and prints why it fails. */
calo_status write_text(const request *asked, const char *path, const char *text);

/* At its own depth, creating folders as needed. */
calo_status save_picture(attempt *work, const calo_image *picture, const char *path, bool replace);

#endif
