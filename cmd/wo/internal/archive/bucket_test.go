//go:build full && unix

package archive

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// startSeaweed starts an S3 server on loopback, and points the environment at it.
func startSeaweed(t *testing.T) {
	weed, err := exec.LookPath("weed")
	if err != nil && os.Getenv("WO_CI") != "1" {
		t.Skip("needs SeaweedFS's weed on PATH")
	}
	require.NoError(t, err)
	dir := t.TempDir()
	keys := `{"identities":[{"name":"test","credentials":[{"accessKey":"test","secretKey":"test secret"}],"actions":["Admin","Read","Write","List"]}]}`
	require.NoError(t, os.WriteFile(filepath.Join(dir, "keys.json"), []byte(keys), 0o600))
	args := []string{"server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-master.raftHashicorp",
		"-s3", "-s3.config=keys.json", "-s3.port.iceberg=0", "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"}
	var held []net.Listener
	var port int
	for _, flag := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc", "s3.port"} {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		held, port = append(held, l), l.Addr().(*net.TCPAddr).Port
		args = append(args, fmt.Sprintf("-%s=%d", flag, port))
	}
	for _, l := range held {
		l.Close()
	}
	server := exec.Command(weed, args...)
	server.Dir, server.Env = dir, []string{"HOME=" + dir, "TMPDIR=" + dir}
	if testing.Verbose() {
		server.Stderr = os.Stderr
	}
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		server.Process.Kill()
		server.Wait()
	})
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL_S3": fmt.Sprint("http://127.0.0.1:", port), "AWS_REGION": "us-east-1",
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test secret", "AWS_SESSION_TOKEN": "",
		"HTTP_PROXY": "", "http_proxy": "",
	} {
		t.Setenv(name, value)
	}
}

func TestBucket(t *testing.T) {
	startSeaweed(t)
	at := func(prefix string) Place {
		place, err := At("s3://backups" + prefix)
		require.NoError(t, err)
		return place
	}
	top := at("").(*bucket)
	require.Eventually(t, func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		_ = top.client.MakeBucket(ctx, top.name, minio.MakeBucketOptions{}) // the write tells whether it is there
		// A new server takes the write that makes its first volume, and then no other for 15 s.
		return top.Put(ctx, "started", []byte("yes")) == nil && top.Put(ctx, "ready", []byte("yes")) == nil
	}, time.Minute, 200*time.Millisecond, "the server starts")

	t.Run("every state comes back", func(t *testing.T) { newScene(t, at("/a shöp+/main/")).live() })
	t.Run("pruning", func(t *testing.T) { newScene(t, at("/aging")).age() })

	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
	_, err := Read(t.Context(), at("/aging"), nil)
	assert.ErrorContains(t, err, "signature")
}
