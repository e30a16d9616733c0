package main

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/embed/shop"
)

// Orders race for the stock through both doors, and exactly as many succeed as there are items.
func TestNothingIsSoldTwice(t *testing.T) {
	dir := t.TempDir()
	service := must(shop.Open(dir))
	server := httptest.NewServer(must(routes(service)))
	defer server.Close()
	post := func(path string) int {
		response := must(http.Post(server.URL+path, "", nil))
		defer response.Body.Close()
		return response.StatusCode
	}

	var group sync.WaitGroup
	for range 10 {
		group.Go(func() { post("/deliveries/pen") })
	}
	group.Wait()
	var sold atomic.Int64
	for range 32 {
		group.Go(func() {
			for range 3 {
				if _, err := service.PlaceOrder("pen", 1); err == nil {
					sold.Add(1)
				} else if trap, ok := errors.AsType[*shop.Trap](err); !ok || trap.Msg != "sold out" {
					t.Error(err)
				}
				if post("/shop/orders/pen") == http.StatusCreated {
					sold.Add(1)
				}
				must(service.Levels())
			}
		})
	}
	group.Wait()
	if sold.Load() != 100 {
		t.Errorf("sold %d of 100", sold.Load())
	}
	if body := string(must(io.ReadAll(must(http.Get(server.URL + "/shop/levels")).Body))); body != `[{"sku":"pen","stock":0}]` {
		t.Errorf("the levels are %s", body)
	}

	if err := service.Close(); err != nil {
		t.Fatal(err)
	}
	if status := post("/shop/orders/pen"); status != http.StatusServiceUnavailable {
		t.Errorf("a closed shop answers %d", status)
	}
	reopened := must(shop.Open(dir))
	defer reopened.Close()
	if levels := must(reopened.Levels()); !slices.Equal(levels, []shop.Level{{Sku: "pen"}}) {
		t.Errorf("after a restart the levels are %v", levels)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
