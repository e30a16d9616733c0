package examples

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch"
	"wo/golden/batch/batchtest"
)

const (
	mugJSON       = `{"name":"mug","price":9.99,"stock":5}`
	formType      = "content-type: application/x-www-form-urlencoded; charset=UTF-8"
	multipartType = "content-type: multipart/form-data; boundary=cut"
)

func startShop(t *testing.T, app batchtest.Program, data string, env ...string) *batchtest.Server {
	return asCustomer(app.Start(t, data, append(env, "WO_DATA="+data, "WA_TOKEN=s3cr3t"), "0"))
}

func asCustomer(shop *batchtest.Process) *batchtest.Server {
	return shop.Listening().With("host: a", "authorization: Bearer s3cr3t")
}

// parts is a multipart body of name, price and stock, short of its closing delimiter.
func parts(values ...string) (body string) {
	for i, value := range values {
		name := []string{"name", "price", "stock"}[i]
		body += fmt.Sprintf("--cut\r\nContent-Disposition: form-data; name=%q\r\n\r\n%s\r\n", name, value)
	}
	return body
}

func TestWebApp(t *testing.T) {
	suite.OnBoth(t, "web-app", func(t *testing.T, app batchtest.Program) {
		data := t.TempDir()
		shop := startShop(t, app, data)
		assert.Equal(t, `401 {"error":"unauthorized"}`, shop.With("host: a").Get("/products"))
		assert.Equal(t, `401 {"error":"unauthorized"}`, shop.With("host: a", "authorization: Bearer s3cr3T").Get("/products"))

		const (
			plate  = `{"name":"plate","price":12.0,"stock":1}`
			kettle = `{"name":"form kettle","price":12.5,"stock":2}`
			teapot = `{"name":"mp teapot","price":7.05,"stock":3}`
			plain  = "accept: */*"
			end    = "--cut--\r\n"
		)
		for _, step := range []struct{ what, header, body, want string }{
			{"GET /products", plain, "", "200 []"},
			{"POST /products", plain, mugJSON, "201 " + mugJSON},
			{"POST /products", plain, mugJSON, `409 {"error":"product name already exists"}`},
			{"POST /products", plain, `{"name":"plate","price":12,"stock":1}`, "201 " + plate},
			{"POST /products", plain, "{oops", `400 {"error":"body must be {name, price, stock}"}`},
			{"POST /products", formType, "name=form+kettle&price=12.50&stock=2", "201 " + kettle},
			{"POST /products", formType, "name=x&price=abc&stock=2", `400 {"error":"price must be a number"}`},
			{"POST /products", formType, "name=x&price=1&stock=2x", `400 {"error":"stock must be a number"}`},
			{"POST /products", formType, "name=x", `400 {"error":"form needs name, price, stock"}`},
			{"POST /products", multipartType, parts("mp teapot", "7.05", "3") + end, "201 " + teapot},
			{"POST /products", multipartType, parts("x", "1", "1"), `400 {"error":"unreadable multipart body"}`},
			{"POST /products", multipartType, parts("x") + end, `400 {"error":"multipart needs name, price, stock"}`},
			{"GET /products", plain, "", "200 [" + kettle + "," + teapot + "," + mugJSON + "," + plate + "]"},
			{"GET /products/mug", plain, "", "200 " + mugJSON},
			{"GET /products/form%20kettle", plain, "", "200 " + kettle},
			{"GET /products/none", plain, "", `404 {"error":"not found"}`},
			{"POST /orders", plain, `{"product":"mug","qty":2}`, `201 {"ok":true}`},
			{"POST /orders", plain, `{"product":"mug","qty":"2"}`, `400 {"error":"body must be {product, qty}"}`},
			{"POST /orders", plain, `{"product":"mug","qty":0}`, `400 {"error":"qty must be positive"}`},
			{"POST /orders", plain, `{"product":"none","qty":1}`, `404 {"error":"not found"}`},
			{"GET /orders", plain, "", `200 {"count":1}`},
			{"DELETE /products/mug", plain, "", `409 {"error":"orders still reference this product"}`},
			{"DELETE /products/plate", plain, "", `200 {"deleted":true}`},
			{"DELETE /products/plate", plain, "", `404 {"error":"not found"}`},
		} {
			assert.Equal(t, step.want, shop.Do(step.what, step.body, step.header).String(), "%s %s", step.what, step.body)
		}

		refused := shop.Do("PUT /products", "")
		assert.Equal(t, `405 {"error":"method not allowed"}`, refused.String())
		assert.Equal(t, "GET, POST", refused.Header.Get("allow"))

		list := shop.Do("GET /products", "")
		head := shop.Dial().Send(shop.Request("HEAD /products", "", "connection: close")).Rest()
		assert.Regexp(t, fmt.Sprintf(`(?s)^HTTP/1.1 200 .*Content-Length: %d\r\n.*\r\n\r\n$`, len(list.Body)), head)

		pipeline := shop.Dial().Send(shop.Request("GET /products/mug", "") + shop.Request("GET /orders", ""))
		assert.Equal(t, mugJSON, pipeline.Receive().Body)
		assert.Equal(t, `{"count":1}`, pipeline.Receive().Body)

		assert.Equal(t, batch.Outcome{Stderr: confirmation(2)}, shop.Stop(syscall.SIGTERM))
		assert.Equal(t, list.String(), startShop(t, app, data).Get("/products"))
	})
}

func TestWebAppUsage(t *testing.T) {
	suite.OnBoth(t, "web-app", func(t *testing.T, app batchtest.Program) {
		for _, misuse := range []struct{ token, args string }{{"s3cr3t", ""}, {"s3cr3t", "80x"}, {"", "0"}} {
			env := []string{"WO_EPHEMERAL=1", "WA_TOKEN=" + misuse.token}
			outcome := app.Start(t, t.TempDir(), env, strings.Fields(misuse.args)...).Finish()
			require.Equal(t, batch.Outcome{Stderr: "usage: WA_TOKEN=secret web-app <port>\n", Status: 2}, outcome)
		}
	})
}
