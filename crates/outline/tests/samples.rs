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
-  size: 1,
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
];
