package examples

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch/batchtest"
)

func orderJSON(qty int) string    { return fmt.Sprintf(`{"product":"mug","qty":%d}`, qty) }
func confirmation(qty int) string { return "order confirmed: " + orderJSON(qty) + "\n" }

func startShopWithMug(t *testing.T, app batchtest.Program, data string, env ...string) *batchtest.Server {
	shop := startShop(t, app, data, env...)
	require.Equal(t, 201, shop.Do("POST /products", mugJSON).Status)
	return shop
}

func TestOrderAndItsJobSurviveSIGKILL(t *testing.T) {
	suite.OnBoth(t, "web-app", func(t *testing.T, app batchtest.Program) {
		data := t.TempDir()
		shop := startShopWithMug(t, app, data)
		require.Equal(t, 201, shop.Do("POST /orders", orderJSON(2)).Status)
		assert.Empty(t, shop.Stop(syscall.SIGKILL).Stderr)

		for _, log := range []string{confirmation(2), ""} {
			shop = startShop(t, app, data)
			assert.Equal(t, `200 {"pending":0}`, shop.Get("/jobs"))
			assert.Equal(t, `200 {"count":1}`, shop.Get("/orders"))
			assert.Equal(t, log, shop.Stop(syscall.SIGKILL).Stderr)
		}
	})
}

func TestFlagHoldsAcrossRestart(t *testing.T) {
	suite.OnBoth(t, "web-app", func(t *testing.T, app batchtest.Program) {
		data := t.TempDir()
		shop := startShop(t, app, data)
		banner := func() string { return shop.Do("GET /products", "").Header.Get("x-store-banner") }
		assert.Empty(t, banner())
		assert.Equal(t, `200 {"name":"banner","on":true}`, shop.Do("POST /flags/banner", "").String())
		assert.Equal(t, "on", banner())
		shop.Stop(syscall.SIGKILL)

		shop = startShop(t, app, data)
		assert.Equal(t, "on", banner())
		assert.Equal(t, `200 {"name":"banner","on":false}`, shop.Do("POST /flags/banner", "").String())
		assert.Empty(t, banner())
	})
}

func TestJobWaitsForItsConnectionToClose(t *testing.T) {
	suite.OnBoth(t, "web-app", func(t *testing.T, app batchtest.Program) {
		shop := startShopWithMug(t, app, t.TempDir())
		for range 20 {
			poster := shop.Dial().Send(shop.Request("POST /orders", orderJSON(1)))
			require.Equal(t, 201, poster.Receive().Status)
			require.Equal(t, `200 {"pending":1}`, shop.Get("/jobs"))
			require.Equal(t, `200 {"pending":1}`, shop.Get("/jobs"))
			poster.Close()
			require.Equal(t, `200 {"pending":0}`, shop.Get("/jobs"))
		}
	})
}

func TestWorkerNeedsNoFurtherRequest(t *testing.T) {
	suite.OnBoth(t, "web-app", func(t *testing.T, app batchtest.Program) {
		shop := startShopWithMug(t, app, t.TempDir(), "WA_WORKER=1")
		shop.Dial().Send(shop.Request("POST /orders", orderJSON(3)))
		shop.AwaitLog(confirmation(3))
		assert.Zero(t, shop.Stop(syscall.SIGTERM).Status)
	})
}

// Each order has a quantity of its own, by which its confirmation is known.
func TestKillsUnderLoadLoseNoOrderAndNoJob(t *testing.T) {
	suite.OnBoth(t, "web-app", func(t *testing.T, app batchtest.Program) {
		data, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
		log := startShopWithMug(t, app, data).Stop(syscall.SIGKILL).Stderr
		var issued atomic.Int64
		var acknowledged sync.Map
		for round := range 8 {
			shop := startShop(t, app, data, fmt.Sprint("WA_WORKER=", round%2))
			conns := make([]*batchtest.Conn, 64)
			for i := range conns {
				conns[i] = shop.Dial()
			}
			fatal := issued.Load() + 65 + random.Int64N(200)
			var clients sync.WaitGroup
			for _, c := range conns {
				clients.Go(func() {
					for {
						qty := issued.Add(1)
						if qty == fatal {
							shop.Process.Process.Kill()
						}
						reply, err := c.Try(shop.Request("POST /orders", orderJSON(int(qty))))
						if err != nil || !assert.Equal(t, 201, reply.Status) {
							return
						}
						acknowledged.Store(int(qty), true)
					}
				})
			}
			clients.Wait()
			log += shop.Finish().Stderr
		}

		shop := startShop(t, app, data, "WA_WORKER=1")
		batchtest.Await(t, "no job is pending", func() bool { return shop.Get("/jobs") == `200 {"pending":0}` })
		orders := shop.Get("/orders")
		confirmed := map[string]bool{}
		for line := range strings.Lines(log + shop.Stop(syscall.SIGTERM).Stderr) {
			if strings.HasPrefix(line, "order confirmed") {
				confirmed[line] = true
			}
		}
		assert.Equal(t, fmt.Sprintf(`200 {"count":%d}`, len(confirmed)), orders)
		for qty := range acknowledged.Range {
			assert.True(t, confirmed[confirmation(qty.(int))], "order %d was acknowledged and lost", qty)
		}
	})
}
