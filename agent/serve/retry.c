#include "agent/serve/retry.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <sys/random.h>
#include <unistd.h>

#include "agent/record/client.h"
#include "agent/store/chain.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"
#include "scanner/base/table.h"

#define FOLDER "answers"
#define LOCK "lock"
#define KEPT (7 * DAY)
#define UNNAMED_KEPT MINUTE
#define SWEEP_EVERY HOUR
#define ANSWER_MAX (256 * MIB)

/* Of AES-256-GCM. A file is the nonce, the encrypted text, and the tag. */
#define NONCE 12
#define TAG 16

/* Adds `text` to `out`, changed either way. The tag is made, or checked. */
static bool cipher(const struct digest *secret, const void *nonce, void *tag,
		   bool encrypt, struct span text, struct buf *out)
{
	unsigned char *to = (unsigned char *)buf_room(out, text.n);
	EVP_CIPHER_CTX *c = EVP_CIPHER_CTX_new();
	int n;
	bool ok = c && text.n <= ANSWER_MAX &&
		  EVP_CipherInit_ex(c, EVP_aes_256_gcm(), NULL, secret->bytes,
				    nonce, encrypt) &&
		  EVP_CipherUpdate(c, to, &n, (const unsigned char *)text.p,
				   (int)text.n) &&
		  (encrypt ||
		   EVP_CIPHER_CTX_ctrl(c, EVP_CTRL_GCM_SET_TAG, TAG, tag)) &&
		  EVP_CipherFinal_ex(c, to + n, &n) > 0 &&
		  (!encrypt ||
		   EVP_CIPHER_CTX_ctrl(c, EVP_CTRL_GCM_GET_TAG, TAG, tag));

	EVP_CIPHER_CTX_free(c);
	if (ok)
		buf_resize(out, out->n + text.n);
	return ok;
}

static int store_secretly(const struct retry *retry, struct span plain)
{
	char nonce[NONCE], tag[TAG];
	struct buf file = { 0 };
	int rc = getentropy(nonce, NONCE);

	if (rc < 0)
		return -1;
	buf_add(&file, KEY(nonce));
	if (cipher(&retry->secret, nonce, tag, true, plain, &file)) {
		buf_add(&file, KEY(tag));
		rc = file_replace(retry->path, buf_span(&file), 0600);
	} else {
		errno = EFBIG;
		rc = -1;
	}
	buf_release(&file);
	return rc;
}

/* Leaves `plain` empty if there is no file. */
static int load(const struct retry *retry, struct buf *plain)
{
	struct buf file = { 0 };
	int rc = file_read(retry->path, &file, ANSWER_MAX + NONCE + TAG);

	if (rc == 0 &&
	    (file.n < NONCE + TAG ||
	     !cipher(&retry->secret, file.p, file.p + file.n - TAG, false,
		     (struct span){ file.p + NONCE, file.n - NONCE - TAG },
		     plain))) {
		errno = EBADMSG;
		rc = -1;
	}
	if (rc < 0)
		rc = errno == ENOENT ? 0
				     : error_errno("cannot read the earlier "
						   "answer '%s'",
						   retry->path);
	buf_release(&file);
	return rc;
}

/* Is all as the request left it, on the disk too? Then it would do no more. */
static bool is_current(const struct retry *retry, json_object *label)
{
	struct client client = { .settings = retry->settings };

	return llabs(clock_now() - json_int(label, "time")) < UNNAMED_KEPT &&
	       client_sync(&client) == 0 &&
	       chain_length(retry->settings->state_dir) ==
		       json_int(label, "seq");
}

static void recall(const struct retry *retry, struct span kept,
		   struct reply *reply)
{
	struct span line;
	json_object *label =
		span_line(&kept, &line) ? json_parse(line, NULL) : NULL;

	if (!label)
		return;
	if (!json_is(label, "asked", digest_hex(&retry->asked).s))
		reply_refuse(reply, 422,
			     "this Idempotency-Key was used for another "
			     "request");
	else if ((retry->named || is_current(retry, label)) &&
		 reply_unpack(reply, kept))
		reply_header(reply, "Idempotent-Replayed", "true");
	json_object_put(label);
}

/* The time of the lock file says when this was last done. */
static void sweep(const struct retry *retry)
{
	int64_t now = clock_now();
	const struct dirent *e;
	struct stat st;
	DIR *dir;

	if (fstat(retry->lock, &st) < 0 ||
	    llabs(now - clock_ms(st.st_mtim)) < SWEEP_EVERY ||
	    futimens(retry->lock, NULL) < 0 || !(dir = opendir(retry->dir)))
		return;
	while ((e = readdir(dir)))
		if (fstatat(dirfd(dir), e->d_name, &st, AT_SYMLINK_NOFOLLOW) ==
			    0 &&
		    S_ISREG(st.st_mode) && now - clock_ms(st.st_mtim) > KEPT)
			unlinkat(dirfd(dir), e->d_name, 0);
	closedir(dir);
}

/* Each answer has a byte of the one lock file, so that no other has to wait. */
static int take_lock(struct retry *retry, const struct digest *name)
{
	struct flock byte = { .l_type = F_WRLCK,
			      .l_start = (off_t)((uint64_t)digest_short(name) >>
						 2),
			      .l_len = 1 };
	char *path = path_join(retry->dir, LOCK);
	int rc = 0;

	if (file_mkdirs(retry->dir, 0700) < 0 ||
	    (retry->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) <
		    0 ||
	    fcntl(retry->lock, F_OFD_SETLKW, &byte) < 0)
		rc = error_errno("cannot lock '%s'", path);
	free(path);
	return rc;
}

int retry_open(struct retry *retry, const struct settings *settings,
	       const struct request *r, struct reply *reply)
{
	/* The chain has the token's plain hash, so that would be no secret. */
	char *salted = xformat("answers %s", r->token);
	struct digest base = digest_of(span_of(salted)), name;
	struct buf kept = { 0 };
	int rc;

	*retry = (struct retry){ .settings = settings,
				 .asked = request_digest(r),
				 .named = r->retry_key,
				 .dir = path_join(settings->state_dir, FOLDER),
				 .lock = -1 };
	name = retry->named
		       ? digest_keyed(&base, "named", span_of(r->retry_key))
		       : digest_keyed(&base, "unnamed",
				      digest_span(&retry->asked));
	retry->secret = digest_keyed(&base, "secret", digest_span(&name));
	retry->path = path_join(retry->dir, digest_hex(&name).s);
	rc = take_lock(retry, &name);
	if (rc == 0) {
		sweep(retry);
		rc = load(retry, &kept);
	}
	if (rc == 0)
		recall(retry, buf_span(&kept), reply);
	buf_release(&kept);
	free(salted);
	return rc;
}

void retry_keep(const struct retry *retry, const struct reply *reply)
{
	json_object *label = json_object_new_object();
	struct buf plain = { 0 };

	json_set_digest(label, "asked", &retry->asked);
	json_set_int(label, "time", clock_now());
	json_set_int(label, "seq", chain_length(retry->settings->state_dir));
	buf_add(&plain, json_dump(label));
	buf_addc(&plain, '\n');
	reply_pack(reply, &plain);
	if (store_secretly(retry, buf_span(&plain)) < 0)
		log_note("this answer cannot be kept for a retry: %s",
			 strerror(errno));
	json_object_put(label);
	buf_release(&plain);
}

void retry_close(struct retry *retry)
{
	file_close(retry->lock);
	free(retry->dir);
	free(retry->path);
}
