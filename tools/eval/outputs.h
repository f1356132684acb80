/* The files that eval writes at the end, whether it ran the methods or joined their results. */
#ifndef TOOLS_EVAL_OUTPUTS_H
#define TOOLS_EVAL_OUTPUTS_H

#include "gallery.h"

/* Before any work: refuses outputs that could not be written, or would replace a file. Both
 * functions print why they fail. `saved` is the path of the results under --save, or NULL. */
calo_status check_outputs(const request *asked, const char *saved);

/* One that fails does not keep the others from being written. */
calo_status write_outputs(const request *asked, const char *saved, const results *settled,
                          gallery *shown);

#endif
