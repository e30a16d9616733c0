// Command embed is a Go server with one package written in wo.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"

	"example.com/embed/shop"
)

//go:generate wo2go -package shop -o shop shop.wo

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the `address` to serve on")
	dir := flag.String("data", "shop.data", "the `directory` of the store")
	flag.Parse()
	log.Fatal(serve(*address, *dir))
}

func serve(address, dir string) error {
	service, err := shop.Open(dir)
	if err != nil {
		return err
	}
	mux, err := routes(service)
	if err == nil {
		err = http.ListenAndServe(address, mux)
	}
	return errors.Join(err, service.Close())
}

// routes puts the shop's own handler beside one that calls it from Go.
func routes(service *shop.Service) (*http.ServeMux, error) {
	handler, err := service.Handler()
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("/shop/", http.StripPrefix("/shop", handler))
	mux.HandleFunc("POST /deliveries/{sku}", func(w http.ResponseWriter, r *http.Request) {
		if err := service.Restock(r.PathValue("sku"), 10); err != nil {
			log.Print(err)
			http.Error(w, "the delivery was not recorded", http.StatusInternalServerError)
			return
		}
		fmt.Fprintln(w, "ten more")
	})
	return mux, nil
}
