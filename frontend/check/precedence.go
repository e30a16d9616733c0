package check

// Each release adds names to the builtins and the framework, and none may change what a
// program means. So those give way to the names of the program and its dependencies,
// and the framework's own code sees none of these.

import (
	"slices"
	"strings"

	"wo/frontend/typed"
)

// isFrameworks reports whether f, which is nil for what is predeclared, is a file of the framework.
func (c *checker) isFrameworks(f *typed.File) bool {
	return f != nil && f.Dependency != "" && c.project.IsFramework(f.Dependency)
}

// givesWay reports whether code in f would rather mean any other declaration than this.
func (c *checker) givesWay(f *file, decl *typed.Named) bool {
	return c.isFrameworks(decl.File) != c.isFrameworks(f.File)
}

// nearest returns those of found, which share a name, that code in f may mean by it.
func nearest[D typed.Decl](c *checker, f *file, found []D) []D {
	givesWay := func(decl D) bool { return c.givesWay(f, decl.Declared()) }
	if !slices.ContainsFunc(found, givesWay) {
		return found
	}
	if near := slices.DeleteFunc(slices.Clone(found), givesWay); len(near) > 0 || c.isFrameworks(f.File) {
		return near
	}
	return found
}

func (b *body) variantsCalled(name string) []*typed.Variant {
	return nearest(b.checker, b.file, b.variants[name])
}

func (b *body) hasNearVariant(name string) bool {
	return slices.ContainsFunc(b.variants[name], func(v *typed.Variant) bool { return !b.givesWay(b.file, &v.Named) })
}

// privateFuncs returns what name may mean among all the functions of the modules that the file uses.
func (b *body) privateFuncs(name string) []*typed.Func {
	return b.importedFuncs(name, func(*imported, *typed.Func) bool { return true })
}

// hidesNewcomer reports whether a call means a variant or a function without pub, even
// if there is a builtin or a function of the framework with its name.
func (b *body) hidesNewcomer(name string, arguments int) bool {
	if b.isFrameworks(b.file.File) || isFirstName(name) {
		return false
	}
	private := b.privateFuncs(name)
	return b.hasNearVariant(name) || len(private) == 1 && !b.isFrameworks(private[0].File) && len(private[0].Params) == arguments
}

func isFirstName(name string) bool {
	_, found := slices.BinarySearch(firstNames, name)
	return found
}

// firstNames are the functions of release 0.1, in which programs count on their coming
// before some names of their own. The list is sorted, and never grows.
var firstNames = strings.Fields(`
	accepts aes_gcm_open aes_gcm_seal assert auth_header bad_request base64_decode base64_encode basic_credentials
	bearer_token byte_at bytes_at bytes_concat bytes_eq bytes_len bytes_of_text bytes_slice call chacha20poly1305_open
	chacha20poly1305_seal char_of client_ip conflict contains content_type cookie count created_json ct_eq ends_with
	enqueue enqueue_at env.get env.stopping esc etag_for fail first float float_cmp float_fixed float_to_text
	form_values fs.append fs.exists fs.list fs.mkdir fs.read_all fs.read_at fs.remove fs.stat fs.write get has
	hex_encode hijacked hmac_sha256 index_of int_to_text join json.decode json.encode key_at keys last_index_of latest
	len map_new math.abs math.ceil math.cos math.exp math.floor math.log math.pow math.round math.sin math.sqrt
	media_type method_not_allowed monitor multi_new multipart_parts net.accept net.accept_dl net.accept_tls net.close
	net.connect net.connect_tls net.connect_unix net.listen net.listen_unix net.peer net.read net.read_dl net.read_tls
	net.recv_fd net.send_fd net.write net.write_dl net.write_tls not_found now ok_html ok_json ok_text parse_float
	parse_int part_named pending_jobs pop print print_err print_int proc.resize proc.run proc.run_dl proc.signal
	proc.spawn proc.spawn_pty proc.wait_dl push random_bytes range redirect remove replace reverse revive route_match
	send server_error set set_cookie set_header sha1 sha256 shift signal.on slice sort split split_ws start_worker
	starts_with substr table_version table_wait term.raw term.restore term.size term.width text_of_bytes time.after
	time.iso time.local time.now time.sleep time.ticks to_lower to_upper trim trunc unauthorized val_at values
	with_etag words ws_accept ws_accept_key ws_close ws_parse ws_ping ws_pong ws_text ws_upgrade_valid
`)
