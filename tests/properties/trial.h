/* Runs a case several times, and checks all that must hold for any operation. */
#ifndef CALO_TESTS_PROPERTIES_TRIAL_H
#define CALO_TESTS_PROPERTIES_TRIAL_H

#include "support/cases.h"

/* Gives the status of the call. A broken property is a complaint, and a crash names the line. */
calo_status try_case(const char *line);

/* Complains if the results of the two lines differ in more than a small part. */
void compare_cases(const char *line, const char *other);

/* Prints what is wrong and how to run the case again. */
void complain(const char *line, const char *format, ...) CALO_PRINTF(2, 3);

/* Fails the test if there has been a complaint. */
void assert_no_complaint(void);

#endif
