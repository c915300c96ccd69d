/* Which files may be replaced. */
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/atomic_file.h"

static int put_word(FILE *out, const void *word, UNUSED struct error *err)
{
	fputs(word, out);
	return 0;
}

TEST(an_input_is_released_only_in_its_own_format)
{
	char path[] = "/tmp/ctxbench-input-XXXXXX";
	const int fd = mkstemp(path);
	struct error err;

	atomic_file_protect(fd, "json");
	close(fd);
	assert_false(atomic_file_release(path, "csv"));
	assert_int_equal(atomic_file_write(path, put_word, "new", &err), -EINVAL);
	assert_false(atomic_file_has_content(path));
	assert_true(atomic_file_release(path, "json"));
	assert_int_equal(atomic_file_write(path, put_word, "new", &err), 0);
	assert_true(atomic_file_has_content(path));
	unlink(path);
}

/* As if the new file had got the inode of an input that was deleted. */
static int reuse_inode(FILE *out, const void *word, struct error *err)
{
	atomic_file_protect(fileno(out), NULL);
	return put_word(out, word, err);
}

TEST(a_deleted_input_does_not_block_later_saves)
{
	char path[] = "/tmp/ctxbench-output-XXXXXX";
	struct error err;

	close(mkstemp(path));
	assert_int_equal(atomic_file_write(path, reuse_inode, "first", &err), 0);
	assert_int_equal(atomic_file_write(path, put_word, "second", &err), 0);
	unlink(path);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_input_is_released_only_in_its_own_format),
		cmocka_unit_test(a_deleted_input_does_not_block_later_saves),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
