/* URLs as they may be stored. */
#ifndef TEXT_URL_H
#define TEXT_URL_H

#include "scanner/base/buf.h"

/* Does it start with a scheme and "://"? */
bool url_is(const char *text);

/*
 * Returns the URL without its user, password and fragment, with the scheme and
 * host in lower case, and with REDACTED for whatever looks like a secret in
 * the path and the query.
 */
char *url_redact(const char *url);

#endif
