/* Removes the secrets from a URL, and spells it as an address. */
#ifndef TEXT_URL_H
#define TEXT_URL_H

#include "scanner/base/buf.h"

/* Does the text start with a scheme and "://"? */
bool url_is(const char *text);

/*
 * Returns the URL without its user, password and fragment, with the scheme and
 * host in lower case, and with REDACTED for whatever looks like a secret in
 * the path and the query.
 */
char *url_redact(const char *url);

/*
 * Adds the values that url_redact() removes and that may say which page is
 * meant, such as a ticket's number, each spelled in one way. They may be
 * secret. Passwords, signatures and the like only say who is asking, and are
 * left out. A plain "token" may do either, and is added if `tokens` is set.
 * Returns false if such a value is not known, having been redacted already.
 */
bool url_removed_values(const char *url, bool tokens, struct strings *out);

/*
 * Adds a page's address, which is the same for every spelling of its URL. Each
 * part comes after a '/': the labels of the host from right to left, then ':'
 * and any unusual port, the parts of the path, and '?' with the parameters in
 * order. The scheme, "www", a last ".git" or "index.html", secrets and tracking
 * parameters play no part.
 */
void url_add_address(struct buf *out, const char *url);

/* The path that a file: URL names, or NULL for any other URL. */
char *url_file_path(const char *url);

#endif
