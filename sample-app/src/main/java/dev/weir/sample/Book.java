package dev.weir.sample;

record Book(int id, String title, String author, int year) {}
