//! A sample of each language. A line starts with `+` if the outline has it, and `-` if not.

pub struct Sample {
    pub path: &'static str,
    pub marked: &'static str,
    pub names: &'static [&'static str],
}

impl Sample {
    pub fn content(&self) -> String {
        self.marked.lines().map(|line| format!("{}\n", &line[1..])).collect()
    }
}

pub const SAMPLES: &[Sample] = &[
    Sample {
        path: "shop.py",
        names: &["total", "fallback"],
        marked: r#"+"""A shop."""
-import os
+RATES = {
-    "é": 1,
-}
+class Cart:
+    size: int = 0
+    @cached
+    async def total(
+        self,
+    ) -> int:
+        """Adds up.
-        More."""
-        return 1
+if os.name:
-    step = 1
+    def fallback():
-        pass"#,
    },
    Sample {
        path: "view.jsx",
        names: &["View", "get", "it 'adds'"],
        marked: "-const fs = require('fs');
-/**
+ * Draws.
- * More.
- */
+export const View = ({ a }) => {
-  return <b>{a}</b>;
-};
+module.exports = {
+  size: 1,
+  get() {
-    return 1;
-  },
+};
+describe('sums', () => {
+  it('adds', () => {
-    check();
-  });
+});",
    },
    Sample {
        path: "api.ts",
        names: &["find", "run"],
        marked: "+export interface Store {
+  size: number;
+  find(id: string): void;
+}
+export type Mode =
+  | 'a'
+  | 'b';
+@Service()
+export class Api {
+  @Get()
+  run<T>(a: T): T {
-    return <T>a;
-  }
+}",
    },
    Sample {
        path: "row.tsx",
        names: &["Row"],
        marked: "+const Row = memo((props: Props) => {\n-  return <tr />;\n-});",
    },
    Sample {
        path: "lib.rs",
        names: &["new"],
        marked: "+//! Points.
-//! More.
-use std::fmt;
+/// A point.
-/// More.
+#[derive(Debug)]
+pub struct Point {
+    x: i32,
+}
+impl Point {
+    fn new<T>(x: T) -> Self
+    where
+        T: Into<i32>,
-    {
-        Self { x: x.into() }
-    }
+}",
    },
    Sample {
        path: "cart.go",
        names: &["Add"],
        marked: "+package cart
-import \"fmt\"
+const (
+\tA = iota
+)
+// Cart holds items.
-// More.
+type Cart struct {
+\t// Size counts.
-\t// More.
+\tSize int
+}
+func (c *Cart) Add() {
-\tfmt.Println()
-}",
    },
    Sample {
        path: "Cart.java",
        names: &["toString"],
        marked: "+package shop;
-import java.util.List;
+class Cart {
+  @Inject
+  int[] sizes = {
-    1,
-  };
+  /** Names it. */
+  @Override
+  public String toString() {
-    return null;
-  }
+}",
    },
    Sample {
        path: "list.c",
        names: &["first"],
        marked: "-#include <stdio.h>
+#define MAX 3
+typedef struct {
+  int size;
+} list;
+#ifdef FAST
+int count(list *l,
+          int from);
+#endif
+static char *
+first(list *l)
-{
-  return 0;
-}",
    },
    Sample {
        path: "box.h",
        names: &["Box", "get"],
        marked: "-BEGIN_NAMESPACE
+namespace ui {
+class UI_API Box : public Base {
+ public:
+  Box()
-      : size(1) {}
+  template <class T>
+  T &get() {
-    return size;
-  }
+};
+}",
    },
    Sample {
        path: "Cart.cs",
        names: &["Size", "Add"],
        marked: "+namespace Shop;
+class Cart
+{
-#if FAST
+    public int Size { get; set; }
-#endif
-    /// <summary>
+    /// Adds one.
-    /// </summary>
+    [Obsolete]
+    void Add()
-    {
-        Size++;
-    }
+}",
    },
    Sample {
        path: "cart.rb",
        names: &["add", "it 'adds'"],
        marked: "-require 'set'
+class Cart < Base
+  # The size.
-  # More.
+  attr_reader :size
+  private
+  def add(item)
-    items << item
-  end
+end
+RSpec.describe Cart do
+  it 'adds' do
-    check
-  end
+end",
    },
    Sample {
        path: "Cart.php",
        names: &["add"],
        marked: "-<?php
+namespace Shop;
-use Other;
+class Cart {
+    const SIZES = [
-        1,
-    ];
+    #[Pure]
+    public function add(): int {
-        return 1;
-    }
+}",
    },
    Sample {
        path: "deploy",
        names: &["build"],
        marked: "-#!/usr/bin/env bash
+export OUT=dist
+# Builds.
+build() {
-  make
-}
-build",
    },
    Sample {
        path: "README.md",
        names: &["Title", "C#", "Use"],
        marked: "----
-# comment
-a: b
----
+# Title #
-````sh
-```
-# code
-````
-<!--
-# hidden
--->
+## C#
-- item
----
+Use
+---
-#tag",
    },
    Sample {
        path: "vite.config.ts",
        names: &[],
        marked: r#"-import vue from 'vue';
+export default defineConfig({
+  plugins: [vue()],
+  server: {
-    port: 80,
-  },
+});"#,
    },
    Sample {
        path: "Cart.kt",
        names: &["add", "of", "total"],
        marked: r#"-// Copyright 2020 Shop
+package shop
-import a.B
-/**
+ * Holds items.
+ */
+data class Cart(
+    val size: Int,
+) : Base() {
+    private val items = listOf(
-        1,
-    )
+    @Synchronized override fun add(item: Item) {
-        val old = item
-    }
+    companion object {
+        fun of() = Cart(0)
+    }
+}
+inline fun <T> List<T>.total(): Int =
-    size"#,
    },
    Sample {
        path: "Cart.swift",
        names: &["init", "==", "add"],
        marked: r#"-import Foundation
+public final class Cart: Base {
+    private(set) var size = 0
+    var isEmpty: Bool {
-        size == 0
-    }
+    required init?(size: Int) {
-        self.size = size
-    }
+    static func == (a: Cart, b: Cart) -> Bool { true }
+    @discardableResult
+    class func add<T>(_ item: T) {
-        print(item)
-    }
+}"#,
    },
    Sample {
        path: "Cart.scala",
        names: &["++", "total"],
        marked: r#"+final case class Cart(size: Int) extends Base {
+  def ++(other: Cart): Cart = {
-    other
-  }
+}
+object Cart:
+  private[shop] implicit def total: Int =
-    1"#,
    },
    Sample {
        path: "cart.lua",
        names: &["add", "total"],
        marked: r#"-local util = require("shop.util")
+local M = {}
+-- Adds.
+function M:add(item)
-  local function inner() end
-end
+M.total = function()
-  return 1
-end
+return M"#,
    },
    Sample {
        path: "settings.lua",
        names: &[],
        marked: r#"+return {
+  size = 1,
+  server = {
-    port = 80,
-  },
+}"#,
    },
    Sample {
        path: "cart.ex",
        names: &["add", "check"],
        marked: r#"+defmodule Shop.Cart do
-  alias Shop.Item
+  defstruct [:size]
-  @doc """
+  Adds.
-
-  def not_this do
-  """
+  @spec add(t) :: t
+  def add(cart) do
-    cart
-  end
+  defmacrop check(x), do: x
+end"#,
    },
    Sample {
        path: "Cart.hs",
        names: &["total", "(<+>)"],
        marked: r#"+module Cart where
-import qualified Data.Map as M
+data Cart = Cart
+  { size :: Int }
+-- | Adds up.
+total :: Cart -> Int
-total (Cart 0) = 0
-total cart = go cart
-  where go = size
+(<+>) :: Cart -> Cart
-(<+>) a b = a"#,
    },
    Sample {
        path: "cart.zig",
        names: &["add", "test \"adds\""],
        marked: r#"-const std = @import("std");
+pub const Cart = struct {
+    size: usize,
+    pub inline fn add(self: *Cart) void {
-        self.size += 1;
-    }
+};
+test "adds" {
-    try add();
-}"#,
    },
    Sample {
        path: "cart.dart",
        names: &["empty", "isEmpty", "add", "total"],
        marked: r#"-import 'item.dart';
+class Cart extends Base with Mix {
+  final int size;
+  Cart(this.size);
+  factory Cart.empty() {
-    return Cart(0);
-  }
+  bool get isEmpty => size == 0;
+  @override
+  Future<void> add<T>(T item) async {
-    await save(item);
-  }
+  int total() => size;
+}"#,
    },
];
