/* Single files that a command writes by itself, outside any plan. */
#ifndef TOOLS_SAVING_H
#define TOOLS_SAVING_H

#include "attempt.h"
#include "command.h"

/* Each refuses a file that could not be written, or exists without --force, and prints why. */
calo_status check_text_file(const request *asked, const char *path, bool creates_folders);
calo_status check_picture_file(const request *asked, const char *path, bool creates_folders);

/* To standard output for NULL or "-". Creates folders as needed, and prints why it fails. */
calo_status write_text(const request *asked, const char *path, const char *text);

/* At its own depth, creating folders as needed. */
calo_status save_picture(attempt *work, const calo_image *picture, const char *path, bool replace);

calo_status worse_of(calo_status a, calo_status b);

#endif
